#include "app/bench/loading.hpp"

#include <fmt/compile.h>
#include <tbb/task_arena.h>

#include <fstream>
#include <mutex>
#include <random>

#include "app/bench/memory.hpp"
#include "app/io/cloud_file.hpp"
#include "app/io/files/blocks.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/las/writer.hpp"
#include "app/io/records/scalar.hpp"
#include "cuda/os/scratch_folder.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

/// Makes a square kilometre of points in millimetre steps, at map coordinates.
PointCloud make_survey(uint64_t points) {
  PointCloud cloud;
  cloud.points.resize(points);
  cloud.origin = cloud.min = {500'000, 4'500'000, 100};
  cloud.max = cloud.min + glm::dvec3(1000, 1000, 50);
  cloud.scale = glm::dvec3(0.001);
  Progress unwatched;
  for_each_range(points, unwatched, [&](size_t begin, size_t end) {
    std::mt19937 random(begin);
    for (size_t i = begin; i < end; ++i) {
      cloud.points[i] = {float(random() % 1'000'000), float(random() % 1'000'000), float(random() % 50'000),
                         Rgb(random() & 0xFFFFFF)};
    }
  });
  return cloud;
}

/// `encode(point, at)` writes a record and returns its end.
template <class Encode>
void write_records(const fs::path& path, const std::string& header, const PointCloud& cloud, Encode encode) {
  write_file(path, [&](std::ostream& out) {
    out << header;
    std::vector<char> block(2 * kBlockBytes);
    for (size_t i = 0; i < cloud.size() && out;) {
      char* end = block.data();
      while (i < cloud.size() && end < &block[kBlockBytes]) end = encode(cloud.points[i++], end);
      out.write(block.data(), end - block.data());
    }
  });
}

char* encode_metres(const Point& point, char* at) {
  store(at, Float3{point.x / 1000, point.y / 1000, point.z / 1000});
  return at + sizeof(Float3);
}

void write_ply(const fs::path& path, const PointCloud& cloud) {
  const std::string header = fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\n"
      "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
      cloud.size());
  write_records(path, header, cloud, [](const Point& point, char* at) {
    at = encode_metres(point, at);
    store(at,
          std::array{uint8_t(red(point.colour)), uint8_t(green(point.colour)), uint8_t(blue(point.colour))});
    return at + 3;
  });
}

void write_pcd(const fs::path& path, const PointCloud& cloud) {
  const std::string header = fmt::format(
      "VERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH {0}\nHEIGHT 1\n"
      "POINTS {0}\nDATA binary\n",
      cloud.size());
  write_records(path, header, cloud, [](const Point& point, char* at) {
    at = encode_metres(point, at);
    store(at, point.colour);
    return at + sizeof point.colour;
  });
}

void write_text(const fs::path& path, const PointCloud& cloud) {
  write_records(path, "x y z r g b\n", cloud,
                [origin = glm::ivec3(cloud.origin)](const Point& point, char* at) {
                  const glm::ivec3 steps(point.x, point.y, point.z);
                  for (int axis = 0; axis < 3; ++axis) {
                    const int millimetres = steps[axis] % 1000;
                    at = fmt::format_to(at, FMT_COMPILE("{}.{}{}{} "), origin[axis] + steps[axis] / 1000,
                                        millimetres / 100, millimetres / 10 % 10, millimetres % 10);
                  }
                  return fmt::format_to(at, FMT_COMPILE("{} {} {}\n"), red(point.colour), green(point.colour),
                                        blue(point.colour));
                });
}

bool reset_peak_memory() {
  return static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);
}

uint64_t bytes_of(const PointCloud& cloud) {
  const auto array_bytes = [](const auto& array) { return array.size() * sizeof array[0]; };
  uint64_t bytes = array_bytes(cloud.points) + array_bytes(cloud.remainders);
  for (const Attribute& attribute : cloud.attributes) bytes += std::visit(array_bytes, attribute.values);
  return bytes;
}

LoadTiming time_file(const fs::path& path) {
  LoadTiming timing{.file_bytes = fs::file_size(path), .threads = tbb::this_task_arena::max_concurrency()};
  std::vector<double> seconds(kLoadsTimed);
  for (double& taken : seconds) {
    const bool has_peak = reset_peak_memory();
    const uint64_t before = process_bytes("VmRSS:");
    Progress unwatched;
    const Stopwatch watch;
    const PieceSource source = std::make_shared<CloudFile>(path, ReadOptions(), unwatched)->pieces({});
    Summary cloud;
    timing.cloud_bytes = 0;
    std::mutex mutex;
    for_each_piece(source, unwatched, [&](size_t /*index*/, const PointCloud& piece) {
      const std::lock_guard lock(mutex);
      add_points(cloud, summary_of(piece));
      timing.cloud_bytes += bytes_of(piece);
    });
    source.describe(cloud, true);
    taken = watch.ms() / 1000;
    if (has_peak)
      timing.peak_bytes = std::max(timing.peak_bytes, std::max(process_bytes("VmHWM:"), before) - before);
    timing.format = cloud.format;
    timing.points = cloud.size();
  }
  timing.seconds = median(seconds);
  return timing;
}

}  // namespace

std::vector<LoadTiming> time_loading(uint64_t points) {
  const PointCloud survey = make_survey(points);
  std::vector<LoadTiming> timings;
  for (const auto& [ending, write] :
       {std::pair{"ply", &write_ply}, {"pcd", &write_pcd}, {"las", &write_las}, {"xyz", &write_text}}) {
    const ScratchFolder scratch;
    const fs::path file = scratch.path() / fmt::format("survey.{}", ending);
    write(file, survey);
    timings.push_back(time_file(file));
  }
  return timings;
}

}  // namespace pixelrace
