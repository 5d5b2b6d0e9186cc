#include "render/model/survey.hpp"

#include <algorithm>
#include <glm/glm.hpp>

#include "render/core/sampling.hpp"
#include "render/model/fields.hpp"
#include "render/model/spacing.hpp"

namespace pixelrace {
namespace {

constexpr double kMetresPerDegree = 111320;

glm::dvec3 unit_axis(int axis, double sign) {
  glm::dvec3 unit{0};
  unit[axis] = sign < 0 ? -1 : 1;
  return unit;
}

int largest_axis(const glm::dvec3& v) { return v.x > v.y && v.x > v.z ? 0 : v.y > v.z ? 1 : 2; }

/// A stray lies well outside the box that holds the middle nine tenths of each axis.
void drop_strays(Survey& survey) {
  std::vector<glm::dvec3>& sample = survey.sample;
  if (sample.size() < 10) return;
  const size_t trim = std::max<size_t>(sample.size() / 20, 1);
  glm::dvec3 low, high;
  for (int axis = 0; axis < 3; ++axis) {
    std::sort(sample.begin(), sample.end(),
              [axis](const auto& a, const auto& b) { return a[axis] < b[axis]; });
    low[axis] = sample[trim][axis];
    high[axis] = sample[sample.size() - 1 - trim][axis];
  }
  const glm::dvec3 size = (high - low) * survey.stretch;
  const glm::dvec3 reach = size[largest_axis(size)] / survey.stretch;
  if (reach.x == 0) return;
  std::erase_if(sample, [&](const glm::dvec3& p) {
    return glm::any(glm::lessThan(p, low - reach)) || glm::any(glm::greaterThan(p, high + reach));
  });
}

/// Points toward where the scanner stood; short or zero where the normals do not say.
glm::dvec3 mean_normal(const Cloud& cloud, const std::vector<PointId>& sample) {
  const bool reads_files =
      std::ranges::any_of(cloud.layers, [](const LayerPtr& layer) { return !!layer->read_fields; });
  if (reads_files && !cloud.is_complete) return glm::dvec3{0};
  for (const std::string prefix : {"n", "normal_"}) {
    const std::vector<std::string> fields{prefix + "x", prefix + "y", prefix + "z"};
    if (!std::ranges::all_of(fields, [&](const std::string& field) { return cloud.has_field(field); }))
      continue;
    std::vector<PointId> points;
    for (const size_t i : sample_indices(sample.size(), cloud.size() > kMostTilePoints ? 512 : sample.size()))
      points.push_back(sample[i]);
    glm::dvec3 sum{0};
    for (const std::vector<double>& values : values_at(cloud, points, fields)) {
      const glm::dvec3 normal(values[0], values[1], values[2]);
      if (glm::length(normal) < 2) sum += normal;
    }
    return sum / static_cast<double>(points.size());
  }
  return glm::dvec3{0};
}

/// A depth camera sees a cone about +z, and nothing close to its lens.
bool looks_like_camera_frame(const Survey& survey) {
  const auto in_cone = [](const glm::dvec3& p) {
    return std::fabs(p.x) < 1.75 * p.z && std::fabs(p.y) < p.z;
  };
  return survey.sample.size() >= 100 && survey.low.x < 0 && survey.high.x > 0 && survey.low.z < 5 &&
         survey.high.z > 1.2 * survey.low.z &&
         std::all_of(survey.sample.begin(), survey.sample.end(), in_cone);
}

void orient(const Cloud& cloud, const glm::dvec3& normal, Survey& survey) {
  const glm::dvec3 size = (survey.high - survey.low) * survey.stretch;
  const int thinnest = largest_axis(-size), facing = largest_axis(glm::abs(normal));
  const bool faces_one_way = std::fabs(normal[facing]) > 0.3;
  const double middle = size.x + size.y + size.z - size[thinnest] - size[largest_axis(size)];

  if (cloud.in_camera_frame || (!cloud.up && looks_like_camera_frame(survey))) {
    survey.up = {0, -1, 0};
    survey.forward = survey.centre().z > 0 ? glm::normalize(survey.centre()) : glm::dvec3(0, 0, 1);
  } else if (!cloud.up && faces_one_way && facing == 2 && normal.z < 0) {
    survey.up = {0, -1, 0};  // fused from a depth camera
    survey.forward = {0, 0, 1};
  } else if (!cloud.up && middle > 0 && size[thinnest] <= 1e-4 * middle) {
    // A drawing: see it face on. Along +z that is a camera's frame, with y down.
    survey.forward = unit_axis(thinnest, cloud.forward.value_or(glm::dvec3(-1, 1, -1))[thinnest]);
    survey.up = thinnest == 2 ? unit_axis(1, -survey.forward.z) : glm::dvec3(0, 0, 1);
  } else {
    const bool lies_flat_in_y = thinnest == 1 && size.y < 0.3 * middle;
    survey.up =
        cloud.up.value_or(lies_flat_in_y ? unit_axis(1, facing == 1 ? normal.y : 1) : glm::dvec3(0, 0, 1));
    // A direction is no use without the up that goes with it.
    survey.forward =
        cloud.up && cloud.forward ? glm::normalize(*cloud.forward) : Compass(survey.up).three_quarter_view();
  }
}

}  // namespace

Compass::Compass(const glm::dvec3& up_axis)
    : east(up_axis.x == 0 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)),
      north(glm::cross(up_axis, east)),
      up(up_axis) {}

glm::dvec3 Compass::three_quarter_view() const {
  return glm::normalize(0.3 * east + 0.95 * north - 0.75 * up);
}

Survey survey_cloud(const Cloud& cloud, const std::vector<PointId>& sample) {
  Survey survey;
  if (cloud.size() == 0) return survey;
  if (cloud.geographic) {
    const double latitude = glm::clamp((cloud.min.y + cloud.max.y) / 2, -89.0, 89.0);
    survey.stretch = {std::round(kMetresPerDegree * std::cos(glm::radians(latitude))), kMetresPerDegree, 1};
  }
  size_t dark = 0;
  for (const PointId point : sample) {
    survey.sample.push_back(cloud.position(point));
    const Rgb colour = cloud.own_colour(point);
    dark += std::max({red(colour), green(colour), blue(colour)}) < 56 ? 1 : 0;
  }
  survey.is_dark = !cloud.sensor && 3 * dark > 2 * survey.sample.size();
  drop_strays(survey);
  survey.low = survey.high = survey.sample[0];
  for (const glm::dvec3& point : survey.sample) {
    survey.low = glm::min(survey.low, point);
    survey.high = glm::max(survey.high, point);
  }
  survey.spacing = typical_spacing(cloud, sample, survey.stretch);
  orient(cloud, mean_normal(cloud, sample), survey);
  return survey;
}

}  // namespace pixelrace
