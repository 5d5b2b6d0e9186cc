#include "app/io/overlap.hpp"

#include <glm/geometric.hpp>
#include <set>

#include "app/io/cloud_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/text/columns.hpp"
#include "cuda/base/error.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

/// Such as 000007 or 1532402927.647951, but not a year.
bool is_numbered(const std::string& name) {
  return name.find_first_not_of("0123456789._-") == std::string::npos &&
         (name.starts_with('0') || name.size() > 4);
}

/// The box around most of a sweep's points. Nothing for any other cloud.
std::optional<Bounds> bulk_of_sweep(const fs::path& path, const std::string& columns) try {
  constexpr uint64_t kMostBytes = 32 << 20, kPoints = 4096;
  const std::string ending = lower_extension(path);
  if (ending == ".las" || ending == ".laz" || ending == ".e57" || InputFile(path).size() > kMostBytes)
    return std::nullopt;
  Progress unwatched;
  const PieceSource pieces =
      std::make_shared<CloudFile>(path, ReadOptions{parse_column_list(columns)}, unwatched)
          ->pieces({kPoints});
  const PointCloud sample = pieces.read(0, unwatched);
  if (sample.size() < 2) return std::nullopt;
  std::vector<double> values(sample.size());
  const size_t few = values.size() / 50;
  Bounds bulk;
  for (int axis = 0; axis < 3; ++axis) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = sample.position(i)[axis];
    bulk.min[axis] = nth_smallest(values, few);
    bulk.max[axis] = nth_smallest(values, values.size() - 1 - few);
  }
  const glm::dvec3 nearest = glm::clamp(glm::dvec3(0), bulk.min, bulk.max);
  if (ending == ".bin")
    return glm::length(nearest) <= glm::length(bulk.max - bulk.min) / 2 ? std::optional(bulk) : std::nullopt;

  // Other formats hold tiles and registered scans too. A sweep lies around its origin, even if it is cropped
  // to a camera's view. It thins out quickly with range, or is at least named as a frame is.
  const glm::ivec3 is_inside(glm::lessThan(bulk.min, glm::dvec3(0)) &&
                             glm::greaterThan(bulk.max, glm::dvec3(0)));
  if (sample.size() < kPoints / 4 || is_inside.x + is_inside.y + is_inside.z < 2) return std::nullopt;
  for (size_t i = 0; i < values.size(); ++i) values[i] = glm::length(sample.position(i));
  const bool thins_out = nth_smallest(values, values.size() - 1 - few) > 3 * median(values);
  return thins_out || is_numbered(path.stem()) ? std::optional(bulk) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // Loading it will say what is wrong.
}

/// On each axis they share a third of the shorter side at least.
bool overlap(const Bounds& a, const Bounds& b) {
  const glm::dvec3 shared = glm::min(a.max, b.max) - glm::max(a.min, b.min);
  return glm::all(glm::greaterThanEqual(3.0 * shared, glm::min(a.max - a.min, b.max - b.min)));
}

}  // namespace

bool are_overlapping_sweeps(const std::vector<std::string>& files, const std::string& columns,
                            const Progress& progress) {
  if (files.size() < 2) return false;
  std::vector<Bounds> sweeps;
  for (const size_t index : std::set<size_t>{0, 1, files.size() / 2, files.size() - 1}) {
    progress.check();
    const std::optional<Bounds> bulk = bulk_of_sweep(files[index], columns);
    if (!bulk) continue;
    if (std::ranges::any_of(sweeps, [&](const Bounds& earlier) { return overlap(earlier, *bulk); }))
      return true;
    sweeps.push_back(*bulk);
  }
  return false;
}

}  // namespace pixelrace
