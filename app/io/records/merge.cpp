#include "app/io/records/merge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/io/files/blocks.hpp"
#include "app/io/records/decoder.hpp"
#include "app/io/records/placement.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

using Parts = std::vector<PointCloud>;

bool shares_grid(const PointCloud& part, const PointCloud& other) {
  const glm::dvec3 steps = (part.origin - other.origin) / part.scale;
  const glm::dvec3 rounding =
      (glm::abs(part.origin) + glm::abs(other.origin)) / part.scale * (4 * DBL_EPSILON);
  const glm::dvec3 excess = glm::abs(steps - glm::round(steps)) - rounding;
  return part.scale == other.scale && excess.x <= 0 && excess.y <= 0 && excess.z <= 0;
}

/// Sets the origin and scale, and returns whether all the parts lie on that grid.
bool choose_frame(const Parts& parts, size_t total, PointCloud& merged) {
  std::vector<glm::dvec3> origins;
  for (const PointCloud& part : parts)
    origins.insert(origins.end(), 1 + part.size() * 1000 / total, part.origin);
  merged.origin = median_of(origins);
  const bool shared =
      std::ranges::all_of(parts, [&](const PointCloud& part) { return shares_grid(part, parts[0]); });
  if (shared) merged.scale = parts[0].scale;
  return shared;
}

/// Takes a part's points into the merged cloud's frame.
struct Reframe {
  Reframe(const PointCloud& from, const PointCloud& to, bool shared_grid)
      : part(from), ratio(from.scale / to.scale), shift((from.origin - to.origin) / to.scale) {
    if (shared_grid) shift = glm::round(shift);
  }

  glm::dvec3 operator()(size_t i) const {
    glm::dvec3 local(part.points[i].x, part.points[i].y, part.points[i].z);
    if (!part.remainders.empty())
      local += glm::dvec3(part.remainders[i].x, part.remainders[i].y, part.remainders[i].z);
    return local * ratio + shift;
  }

  bool is_exact(Progress& progress) const {
    return holds_for_all(part.size(), progress, [this](size_t i) { return fits_floats((*this)(i)); });
  }

  const PointCloud& part;
  glm::dvec3 ratio;
  glm::dvec3 shift;
};

/// Keeps the type if every part has the attribute in that type. Otherwise it must have room for NaN.
Attribute::Values merged_values(const Parts& parts, const Attribute& first, size_t total) {
  bool alike = true;
  bool fits_float = true;
  for (const PointCloud& part : parts) {
    const Attribute* attribute = part.find_attribute(first.name);
    alike &= attribute != nullptr && attribute->values.index() == first.values.index();
    if (attribute == nullptr) continue;
    fits_float &=
        std::visit([]<class T>(const BigArray<T>&) { return std::numeric_limits<T>::digits <= FLT_MANT_DIG; },
                   attribute->values);
  }
  if (alike)
    return std::visit([&]<class T>(const BigArray<T>&) { return Attribute::Values(BigArray<T>(total)); },
                      first.values);
  if (fits_float) return BigArray<float>(total);
  return BigArray<double>(total);
}

void copy_attribute(const Attribute* from, size_t begin, size_t end, Attribute& to, size_t first) {
  std::visit(
      [&]<class T>(BigArray<T>& values) {
        if (const auto* same = from != nullptr ? std::get_if<BigArray<T>>(&from->values) : nullptr) {
          std::copy_n(&(*same)[begin], end - begin, &values[first + begin]);
        } else if constexpr (std::is_floating_point_v<T>) {
          for (size_t i = begin; i < end; ++i) values[first + i] = from != nullptr ? T((*from)[i]) : T(NAN);
        }
      },
      to.values);
}

void merge_facts(const Parts& parts, size_t total, PointCloud& merged) {
  const auto all = [&](auto has) { return std::ranges::all_of(parts, has); };
  Bounds bounds;
  for (const PointCloud& part : parts) {
    bounds.include({part.min, part.max});
    for (const Attribute& attribute : part.attributes) {
      if (merged.find_attribute(attribute.name) != nullptr) continue;
      merged.attributes.push_back({attribute.name, merged_values(parts, attribute, total)});
    }
    if (!merged.up) merged.up = part.up;
  }
  merged.min = bounds.min;
  merged.max = bounds.max;
  merged.has_colour = std::ranges::any_of(parts, &PointCloud::has_colour);
  merged.in_camera_frame = all(&PointCloud::in_camera_frame);
  merged.geographic = all(&PointCloud::geographic);
  if (!all([&](const PointCloud& part) { return !part.up || part.up == merged.up; })) merged.up.reset();
  if (merged.has_colour && !all(&PointCloud::has_colour)) {
    merged.warnings.emplace_back("Some of the files have no colour; their points are white.");
  }
  if (!merged.geographic && std::ranges::any_of(parts, &PointCloud::geographic)) {
    merged.warnings.emplace_back("Only some of the files are in degrees, so they will not line up.");
  }
}

}  // namespace

PointCloud merge_clouds(Parts parts, Progress& progress) {
  if (parts.size() == 1) return std::move(parts[0]);
  PointCloud merged;
  size_t total = 0;
  for (const PointCloud& part : parts) {
    total += part.size();
    merged.skipped += part.skipped;
    merged.warnings.insert(merged.warnings.end(), part.warnings.begin(), part.warnings.end());
  }
  if (total > kMaxPoints)
    throw Error(fmt::format("expected fewer than 2^32 points in all the files, found {}", total));
  const bool one_format =
      std::ranges::count(parts, parts[0].format, &PointCloud::format) == std::ssize(parts);
  merged.format = fmt::format("{} files: {}", parts.size(), one_format ? parts[0].format : "mixed formats");
  std::erase_if(parts, [](const PointCloud& part) { return part.size() == 0; });
  if (parts.empty()) return merged;

  progress.begin("Joining", total);
  merge_facts(parts, total, merged);
  const bool shared_grid = choose_frame(parts, total, merged);
  merged.points.resize(total);
  const auto is_exact = [&](const PointCloud& part) {
    return Reframe(part, merged, shared_grid).is_exact(progress);
  };
  if (!std::ranges::all_of(parts, is_exact)) merged.remainders.resize(total);

  size_t first = 0;
  for (PointCloud& part : parts) {
    const Reframe reframe(part, merged, shared_grid);
    for_each_range(part.size(), progress, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        merged.points[first + i].colour = part.points[i].colour;
        set_local(merged, first + i, reframe(i));
      }
      for (Attribute& attribute : merged.attributes) {
        copy_attribute(part.find_attribute(attribute.name), begin, end, attribute, first);
      }
      progress.advance(end - begin);
    });
    first += part.size();
    part = PointCloud();
  }
  return merged;
}

}  // namespace pixelrace
