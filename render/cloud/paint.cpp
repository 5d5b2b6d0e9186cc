#include "render/cloud/paint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cuda/base/error.hpp"
#include "render/cloud/survey.hpp"

namespace pixelrace {
namespace {

constexpr size_t kPointsForTheRange = 1 << 15;

std::vector<double> sample_values(const PointCloud& cloud, const Paint& paint) {
  std::vector<double> values;
  for (const size_t index : sample_indices(cloud.size(), kPointsForTheRange))
    values.push_back(paint.value(cloud, index));
  return values;
}

bool varies(const PointCloud& cloud, const Attribute* attribute) {
  if (attribute == nullptr) return false;
  std::vector<double> values = sample_values(cloud, {.attribute = attribute});
  const Range range = robust_range(values);
  return range.min < range.max;
}

void choose_automatically(const PointCloud& cloud, Paint& paint) {
  const auto lit = [](const Point& point) { return point.colour != 0; };
  if (cloud.size() == 0 || (cloud.has_colour && std::any_of(cloud.points.begin(), cloud.points.end(), lit)))
    return;
  paint.field = varies(cloud, cloud.find_attribute("intensity")) ? "intensity" : "height";
  paint.note = fmt::format("{}, so it is coloured by {}.",
                           cloud.has_colour ? "Every colour in the cloud is zero" : "The cloud has no colour",
                           paint.field);
}

}  // namespace

Range robust_range(std::span<double> values) {
  const auto end =
      std::partition(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
  const size_t count = end - values.begin();
  if (count == 0) return {0, 0};
  const auto ranked = [&](size_t rank) {
    std::nth_element(values.begin(), values.begin() + rank, end);
    return values[rank];
  };
  const Range trimmed{ranked(count / 50), ranked(count - 1 - count / 50)};
  return trimmed.min < trimmed.max ? trimmed : Range{ranked(0), ranked(count - 1)};
}

std::vector<std::string> colour_fields(const PointCloud& cloud) {
  std::vector<std::string> fields{"auto"};
  if (cloud.has_colour) fields.emplace_back("rgb");
  fields.insert(fields.end(), {"height", "depth"});
  for (const Attribute& attribute : cloud.attributes) fields.push_back(attribute.name);
  return fields;
}

Paint choose_paint(const PointCloud& cloud, const Colouring& colouring, const glm::dvec3& up) {
  Paint paint{.up = up, .map = colour_map(colouring.map)};
  if (colouring.by == "auto" || colouring.by == "depth") {
    choose_automatically(cloud, paint);
  } else {
    const bool means_classes = colouring.by == "class" && cloud.find_attribute("class") == nullptr;
    paint.field = means_classes ? "classification" : colouring.by;
    const std::vector<std::string> fields = colour_fields(cloud);
    if (std::find(fields.begin(), fields.end(), paint.field) == fields.end()) {
      throw UsageError(fmt::format("colour-by: the cloud has no \"{}\"; choose from {}", colouring.by,
                                   fmt::join(fields, ", ")));
    }
  }
  if (paint.field == "rgb") return paint;

  if (paint.field != "height") paint.attribute = cloud.find_attribute(paint.field);
  paint.kind = paint.field == "height"           ? Paint::Kind::kHeight
               : paint.field == "classification" ? Paint::Kind::kClasses
                                                 : Paint::Kind::kField;
  std::vector<double> values = sample_values(cloud, paint);
  if (paint.kind == Paint::Kind::kClasses) {
    std::set<int> codes;
    for (const double value : values) {
      if (std::fabs(value) < 1e9) codes.insert(static_cast<int>(value));
    }
    paint.classes.assign(codes.begin(), codes.end());
  }
  paint.usual = robust_range(values);
  paint.low = colouring.range.value_or(0, paint.usual.min);
  paint.high = colouring.range.value_or(1, paint.usual.max);
  return paint;
}

}  // namespace pixelrace
