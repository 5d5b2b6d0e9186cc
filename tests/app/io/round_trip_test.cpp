// Seeded random clouds, written in each format and read back whole and cut short.
#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <random>

#include "app/io/cloud_file.hpp"
#include "render/model/model.hpp"
#include "tests/app/io/support.hpp"
#include "tests/render/unpacked.hpp"

namespace pixelrace {
namespace {

struct Sample {
  glm::ivec3 steps;
  uint8_t red;
  glm::dvec3 position() const { return glm::dvec3(steps) * 0.01 + glm::dvec3(500000, 4000000, 0); }
};

struct Written {
  std::string name;
  std::string bytes;
  /// Where each point's record ends.
  std::vector<size_t> ends;
};

/// Odd seeds spread the points wider than a float can count.
std::vector<Sample> random_samples(unsigned seed, size_t count) {
  std::mt19937 random(seed);
  const auto step = [&] { return static_cast<int32_t>(random()) >> (seed % 2 == 1 ? 1 : 12); };
  std::vector<Sample> samples(count);
  for (Sample& sample : samples) sample = {{step(), step(), step()}, uint8_t(2 + random() % 254)};
  return samples;
}

std::vector<Written> write_all(const std::vector<Sample>& samples) {
  const auto ply = [&](const char* format) {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex {}\nproperty double x\nproperty double y\nproperty double "
        "z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
        format, samples.size());
  };
  const auto pcd = [&](const char* format) {
    return fmt::format("FIELDS x y z r g b\nSIZE 8 8 8 1 1 1\nTYPE F F F U U U\nPOINTS {}\nDATA {}\n",
                       samples.size(), format);
  };
  const auto as_text = [](const Sample& s) {
    return fmt::format("{} {} {} {} 0 0\n", s.position().x, s.position().y, s.position().z, s.red);
  };
  const auto as_binary = [](const Sample& s) { return pack(s.position(), s.red, uint16_t{0}); };
  const auto as_big_endian = [&](const Sample& s) {
    std::string record = as_binary(s);
    for (int axis = 0; axis < 3; ++axis) std::reverse(&record[8 * axis], &record[8 * axis + 8]);
    return record;
  };
  const auto as_las = [](const Sample& s) {
    LasFile one{2, 2};
    one.add_point(s.steps.x, s.steps.y, s.steps.z, s.red);
    return one.points;
  };
  std::vector<Written> files;
  const auto add = [&](const char* name, std::string header, auto encode) {
    Written& file = files.emplace_back(Written{name, std::move(header)});
    for (const Sample& sample : samples) file.ends.push_back(file.bytes.append(encode(sample)).size());
  };
  add("a.ply", ply("ascii"), as_text);
  add("a.ply", ply("binary_little_endian"), as_binary);
  add("a.ply", ply("binary_big_endian"), as_big_endian);
  add("a.pcd", pcd("ascii"), as_text);
  add("a.pcd", pcd("binary"), as_binary);
  add("a.pts", fmt::format("x y z r g b\n{}\n", samples.size()), as_text);
  add("a.las", LasFile{2, 2, 0, samples.size()}.header(), as_las);
  return files;
}

void expect_start_of(const std::vector<Sample>& samples, const PointCloud& cloud) {
  for (size_t i = 0; i < cloud.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis)
      ASSERT_NEAR(cloud.position(i)[axis], samples[i].position()[axis], 1e-7) << cloud.format;
    ASSERT_EQ(cloud.points[i].colour, Rgb{samples[i].red} << 16) << cloud.format;
  }
}

TEST(RoundTrip, KeepsEveryPointOnAnyNumberOfThreads) {
  unsigned seed = 0;
  for (const size_t count : {1, 2, 3, 100, 25000, 41000}) {
    const std::vector<Sample> samples = random_samples(++seed, count);
    for (const Written& file : write_all(samples)) {
      const PointCloud cloud = open(file.name, file.bytes);
      ASSERT_EQ(cloud.size(), count);
      EXPECT_TRUE(cloud.warnings.empty());
      expect_start_of(samples, cloud);
      const PointCloud alone = tbb::task_arena(1).execute([&] { return open(file.name, file.bytes); });
      EXPECT_EQ(alone.origin, cloud.origin);
      EXPECT_EQ(memcmp(alone.points.data(), cloud.points.data(), count * sizeof(Point)), 0);
    }
  }
}

TEST(RoundTrip, ACutAtAnyByteLeavesTheWholeRecords) {
  for (const unsigned seed : {1, 2}) {
    const std::vector<Sample> samples = random_samples(seed, 5);
    for (const Written& file : write_all(samples)) {
      // Text that lacks only its last line end is whole. A PTS cut before its count promises nothing.
      for (size_t size = file.name == "a.pts" ? 13 : 0; size + 1 < file.bytes.size(); ++size) {
        SCOPED_TRACE(fmt::format("{} cut at {}", file.name, size));
        const size_t whole = std::ranges::upper_bound(file.ends, size) - file.ends.begin();
        if (whole == 0) {
          ASSERT_TRUE(refused(file.name, file.bytes.substr(0, size), ""));
          continue;
        }
        const PointCloud cloud = open(file.name, file.bytes.substr(0, size));
        ASSERT_EQ(cloud.size(), whole);
        ASSERT_TRUE(warns(cloud, "cut short"));
        expect_start_of(samples, cloud);
      }
    }
  }
}

TEST(RoundTrip, PiecesOfAnySizeGiveTheWholeFileOrTheShareThatWasAskedFor) {
  for (const unsigned seed : {2, 3}) {
    const std::vector<Sample> samples = random_samples(seed, 60'000);
    for (const Written& file : write_all(samples)) {
      const std::filesystem::path path = save(file.name, file.bytes);
      const PointCloud cloud = open_in_pieces(path, 1000 + 3001 * seed);
      ASSERT_EQ(cloud.size(), samples.size());
      expect_start_of(samples, cloud);
      for (const uint64_t share : {50, 20'000})
        EXPECT_NEAR(open_in_pieces(path, 3000, share).size(), share, share / 100.0 + 1) << cloud.format;
    }
  }
}

TEST(RoundTrip, FieldsLeftInTheFileAreReadInRunsOfNeighbouringRows) {
  std::string bytes =
      "ply\nformat binary_little_endian 1.0\nelement vertex 3000\nproperty float x\nproperty float y\n"
      "property float z\nproperty float number\nend_header\n";
  for (int row = 0; row < 3000; ++row) bytes += pack(float(row % 50), float(row % 61), 0.F, float(row));
  Progress progress;
  PieceSource source = std::make_shared<CloudFile>(save("runs.ply", bytes), ReadOptions(), progress)
                           ->pieces({UINT64_MAX, std::vector<std::string>(), 1000});
  using Runs = std::vector<std::pair<uint32_t, uint32_t>>;
  Runs runs;
  source.read_fields = [&runs, read = source.read_fields](uint32_t first, uint32_t end, const auto& fields,
                                                          Progress& watched) {
    runs.emplace_back(first, end);
    return read(first, end, fields, watched);
  };
  const auto cloud = build_cloud(source, false, progress);

  const std::vector<PointId> all = in_file_order(*cloud);
  std::vector<PointId> points;
  std::vector<std::vector<double>> numbers;
  for (const int row : {5, 6, 40, 20, 900, 999, 1000, 3}) {
    points.push_back(all[row]);
    numbers.push_back({double(row)});
  }
  runs.clear();
  EXPECT_EQ(values_at(*cloud, points, {"number"}), numbers);
  EXPECT_EQ(runs, (Runs{{5, 41}, {900, 1000}, {1000, 1001}, {3, 4}}));
}

}  // namespace
}  // namespace pixelrace
