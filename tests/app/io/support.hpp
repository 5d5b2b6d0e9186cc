#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "app/loading/load_cloud.hpp"
#include "cuda/base/error.hpp"
#include "tests/app/pack.hpp"

namespace pixelrace {

/// A path in a folder that is removed when the tests end.
std::filesystem::path scratch(const std::string& name);
/// With PIXELRACE_FUZZ_SEEDS set, small files are also kept there as seeds.
std::filesystem::path save(const std::string& name, const std::string& bytes);
std::string contents(const std::filesystem::path& path);

PointCloud open(const LoadRequest& request);
PointCloud open(const std::string& name, const std::string& bytes, const std::string& columns = {});

/// The same from pieces of about so many points, whose fields are read afterwards where the format allows.
PointCloud open_in_pieces(const std::filesystem::path& file, uint64_t piece_points,
                          uint64_t most_points = UINT64_MAX);

/// Each point as "x y z", then " #RRGGBB" if there is colour, then " name=value"; with "; " between points.
std::string describe(const PointCloud& cloud);

testing::AssertionResult fails_with(const std::function<void()>& action, const std::string& words);
testing::AssertionResult refused(const std::string& name, const std::string& bytes, const std::string& words);
testing::AssertionResult warns(const PointCloud& cloud, const std::string& words);

/// A LAS file laid out by the specification's offsets, with a step of 0.01 from (500000, 4000000, 0).
struct LasFile {
  int minor_version = 2;
  int format = 0;
  int extra_bytes = 0;
  uint64_t count = 0;
  std::vector<std::string> variable_records;
  std::string points;

  void add_point(int32_t x, int32_t y, int32_t z, uint16_t red = 0, const std::string& extra = {});
  void add_record(const std::string& user, uint16_t id, const std::string& body);
  size_t point_size() const;
  std::string header() const;
  std::string bytes() const { return header() + points; }
};

inline std::string patched(std::string bytes, size_t at, const std::string& with) {
  return bytes.replace(at, with.size(), with);
}

}  // namespace pixelrace
