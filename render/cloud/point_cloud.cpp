#include "render/cloud/point_cloud.hpp"

#include <fmt/format.h>

#include <mutex>

#include "cuda/base/error.hpp"
#include "cuda/base/parallel.hpp"
#include "render/cloud/shared_system.hpp"
#include "render/core/sampling.hpp"

namespace pixelrace {
namespace {

template <class T>
BigArray<T> select(const BigArray<T>& values, std::span<const size_t> indices) {
  BigArray<T> chosen(values.empty() ? 0 : indices.size());
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = values[indices[i]];
  return chosen;
}

}  // namespace

void update_bounds(PointCloud& cloud) {
  if (cloud.size() == 0) return;
  cloud.min = cloud.max = cloud.position(0);
  std::mutex mutex;
  parallel_ranges(cloud.size(), 1 << 16, [&](size_t begin, size_t end) {
    glm::dvec3 low = cloud.position(begin), high = low;
    for (size_t i = begin; i < end; ++i) {
      low = glm::min(low, cloud.position(i));
      high = glm::max(high, cloud.position(i));
    }
    const std::lock_guard lock(mutex);
    cloud.min = glm::min(cloud.min, low);
    cloud.max = glm::max(cloud.max, high);
  });
}

std::array<uint64_t, 3> colour_sums_of(const PointCloud& cloud) {
  std::array<uint64_t, 3> sums{};
  for (const Point& point : cloud.points) {
    sums[0] += red(point.colour);
    sums[1] += green(point.colour);
    sums[2] += blue(point.colour);
  }
  return sums;
}

PointCloud selected(const PointCloud& cloud, std::span<const size_t> indices) {
  PointCloud chosen{CloudFacts(cloud), select(cloud.points, indices), cloud.origin, cloud.scale,
                    select(cloud.remainders, indices)};
  for (const Attribute& attribute : cloud.attributes) {
    std::visit(
        [&](const auto& values) {
          chosen.attributes.push_back({attribute.name, select(values, indices)});
        },
        attribute.values);
  }
  update_bounds(chosen);
  return chosen;
}

PointCloud thinned(const PointCloud& cloud, size_t count) {
  return selected(cloud, sample_indices(cloud.size(), count));
}

Summary summary_of(const PointCloud& piece) {
  Summary summary{CloudFacts(piece), piece.size(), piece.unread_fields};
  for (const Attribute& attribute : piece.attributes) summary.fields.push_back(attribute.name);
  summary.is_lit = std::ranges::any_of(piece.points, [](const Point& point) { return point.colour != 0; });
  return summary;
}

void add_points(Summary& whole, const Summary& part) {
  whole.skipped += part.skipped;
  for (const std::string& field : part.fields) {
    if (!whole.has_field(field)) whole.fields.push_back(field);
  }
  if (part.points == 0) return;
  whole.min = whole.points == 0 ? part.min : glm::min(whole.min, part.min);
  whole.max = whole.points == 0 ? part.max : glm::max(whole.max, part.max);
  whole.points += part.points;
  whole.is_lit = whole.is_lit || part.is_lit;
}

Summary merge_files(std::span<const Summary* const> files) {
  if (files.size() == 1) return *files[0];
  Summary merged;
  std::vector<const Summary*> filled;
  for (const Summary* file : files) {
    merged.warnings.insert(merged.warnings.end(), file->warnings.begin(), file->warnings.end());
    merged.is_partial = merged.is_partial || file->is_partial;
    if (file->points == 0) {
      merged.skipped += file->skipped;
      continue;
    }
    add_points(merged, *file);
    filled.push_back(file);
    if (!merged.up) merged.up = file->up;
  }
  if (merged.points > kMaxPoints)
    throw Error(fmt::format("expected fewer than 2^32 points in all the files, found {}", merged.points));
  if (files.empty()) return merged;
  const bool one_format = std::ranges::count(files, files[0]->format, &Summary::format) == std::ssize(files);
  merged.format = fmt::format("{} files: {}", files.size(), one_format ? files[0]->format : "mixed formats");
  if (filled.empty()) return merged;

  const auto all = [&](auto has) { return std::ranges::all_of(filled, has); };
  merged.has_colour = std::ranges::any_of(filled, &Summary::has_colour);
  merged.in_camera_frame = all(&Summary::in_camera_frame);
  merged.geographic = all(&Summary::geographic);
  if (!all([&](const Summary* file) { return !file->up || file->up == merged.up; })) merged.up.reset();
  if (merged.has_colour && !all(&Summary::has_colour))
    merged.warnings.emplace_back("Some of the files have no colour; their points are white.");
  merged.crs = shared_system(filled);
  return merged;
}

}  // namespace pixelrace
