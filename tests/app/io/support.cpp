#include "tests/app/io/support.hpp"

#include <fmt/format.h>

#include <fstream>

#include "app/io/cloud_file.hpp"
#include "cuda/os/scratch_folder.hpp"
#include "render/model/model.hpp"
#include "tests/render/unpacked.hpp"

namespace pixelrace {

namespace fs = std::filesystem;

fs::path scratch(const std::string& name) {
  static const ScratchFolder folder;
  return folder.path() / name;
}

fs::path save(const std::string& name, const std::string& bytes) {
  fs::path path = scratch(name);
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
  if (const char* seeds = std::getenv("PIXELRACE_FUZZ_SEEDS"); seeds != nullptr && bytes.size() <= 4096) {
    const fs::path folder = fs::path(seeds) / name.substr(name.rfind('.') + 1);
    fs::create_directories(folder);
    std::ofstream(folder / std::to_string(std::hash<std::string>()(bytes)), std::ios::binary) << bytes;
  }
  return path;
}

std::string contents(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

PointCloud open(const LoadRequest& request) {
  Progress progress;
  return unpacked(*load_cloud(request, {}, progress));
}

PointCloud open(const std::string& name, const std::string& bytes, const std::string& columns) {
  return open({.inputs = {save(name, bytes)}, .columns = columns});
}

PointCloud open_in_pieces(const fs::path& file, uint64_t piece_points, uint64_t most_points) {
  Progress progress;
  const PieceOptions options{most_points, std::vector<std::string>(), piece_points};
  return unpacked(*build_cloud(std::make_shared<CloudFile>(file, ReadOptions(), progress)->pieces(options),
                               false, progress));
}

std::string describe(const PointCloud& cloud) {
  std::string text;
  for (size_t i = 0; i < cloud.size(); ++i) {
    const glm::dvec3 at = cloud.position(i);
    text += fmt::format("{}{:.13g} {:.13g} {:.13g}", i > 0 ? "; " : "", at.x, at.y, at.z);
    if (cloud.has_colour) text += fmt::format(" #{:06X}", cloud.points[i].colour);
    for (const Attribute& attribute : cloud.attributes)
      text += fmt::format(" {}={:g}", attribute.name, attribute[i]);
  }
  return text;
}

testing::AssertionResult fails_with(const std::function<void()>& action, const std::string& words) {
  try {
    action();
  } catch (const Error& error) {
    return testing::AssertionResult(std::string(error.what()).find(words) != std::string::npos)
           << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

testing::AssertionResult refused(const std::string& name, const std::string& bytes,
                                 const std::string& words) {
  return fails_with([&] { open(name, bytes); }, fmt::format("{}: {}", name, words));
}

testing::AssertionResult warns(const PointCloud& cloud, const std::string& words) {
  std::string all;
  for (const std::string& warning : cloud.warnings) all += warning;
  return testing::AssertionResult(all.find(words) != std::string::npos) << "warnings: " << all;
}

size_t LasFile::point_size() const {
  return std::array{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67}[format] + extra_bytes;
}

void LasFile::add_point(int32_t x, int32_t y, int32_t z, uint16_t red, const std::string& extra) {
  const uint16_t intensity = 700;
  const uint8_t ground = 2;
  std::string record = pack(x, y, z, intensity, uint8_t{0});
  record += format >= 6 ? pack(uint8_t{0}, ground) : pack(ground);
  record.resize(point_size() - extra.size());
  if (const int at = std::array{0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30}[format])
    record = patched(record, at, pack(red));
  points += record + extra;
  ++count;
}

void LasFile::add_record(const std::string& user, uint16_t id, const std::string& body) {
  const std::string head = patched(std::string(54, '\0'), 2, user);
  variable_records.push_back(patched(head, 18, pack(id, uint16_t(body.size()))) + body);
}

std::string LasFile::header() const {
  const uint16_t size = std::array{227, 227, 227, 235, 375, 393}[minor_version];
  std::string bytes = patched(std::string(size, '\0'), 0, "LASF");
  for (const std::string& record : variable_records) bytes += record;
  bytes = patched(bytes, 24, pack(uint8_t{1}, uint8_t(minor_version)));
  bytes = patched(bytes, 94,
                  pack(size, uint32_t(bytes.size()), uint32_t(variable_records.size()), uint8_t(format),
                       uint16_t(point_size())));
  bytes = patched(bytes, 131, pack(0.01, 0.01, 0.01, 500000.0, 4000000.0, 0.0));
  return minor_version >= 4 ? patched(bytes, 247, pack(count)) : patched(bytes, 107, pack(uint32_t(count)));
}

}  // namespace pixelrace
