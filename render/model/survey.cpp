#include "render/model/survey.hpp"

#include <algorithm>
#include <glm/glm.hpp>

#include "render/core/sampling.hpp"
#include "render/core/statistics.hpp"
#include "render/model/fields.hpp"

namespace pixelrace {
namespace {

glm::dvec3 unit_axis(int axis, double sign) {
  glm::dvec3 unit{0};
  unit[axis] = sign < 0 ? -1 : 1;
  return unit;
}

void settle_units(const Cloud& cloud, const NamedUnits& named, Survey& survey) {
  const CoordinateSystem& crs = cloud.crs;
  const std::optional<Unit> all = unit_named(named.all), vertical = unit_named(named.vertical);
  survey.unit = cloud.geographic ? metre() : all ? all : crs.horizontal;
  // A file that has two units keeps the second when the first is named anew.
  const bool has_own = crs.vertical && (!all || (crs.vertical != crs.horizontal && !cloud.geographic));
  survey.vertical_unit = vertical ? vertical : has_own ? crs.vertical : all ? all : survey.unit;
  if (survey.unit && survey.vertical_unit)
    survey.stretch.z = survey.vertical_unit->metres / survey.unit->metres;
}

Range reach_along(int axis, const Cloud& cloud, const std::vector<glm::dvec3>& places) {
  const Range bulk = range_without_strays(coordinates_on(axis, places));
  const double margin = (bulk.max - bulk.min) / 4;
  return {std::max(cloud.min[axis], bulk.min - margin), std::min(cloud.max[axis], bulk.max + margin)};
}

/// A few points are easily missed, so for those it is enough that the light background hides fewer.
bool is_dark(const Cloud& cloud, const std::vector<PointId>& sample) {
  const bool are_few = cloud.size() < 1000;
  size_t lost_on_dark = 0, lost_on_light = 0;
  for (const PointId point : sample) {
    const Rgb colour = cloud.own_colour(point);
    const auto [least, most] = std::minmax({red(colour), green(colour), blue(colour)});
    lost_on_dark += most < (are_few ? 96U : 56U) ? 1 : 0;
    lost_on_light += least > 136 ? 1 : 0;
  }
  if (are_few) return 3 * lost_on_dark > sample.size() && lost_on_dark > 2 * lost_on_light;
  return 3 * lost_on_dark > 2 * sample.size();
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

/// A depth camera sees a cone about z, and nothing close to its lens. `side` is 1 for +z, or -1.
bool looks_like_camera_frame(const Survey& survey, double side) {
  const auto in_cone = [side](const glm::dvec3& p) {
    return std::fabs(p.x) < 1.75 * side * p.z && std::fabs(p.y) < side * p.z;
  };
  const auto [nearest, farthest] = std::minmax({side * survey.low.z, side * survey.high.z});
  return survey.sample.size() >= 100 && survey.low.x < 0 && survey.high.x > 0 && nearest < 5 &&
         farthest > 1.2 * nearest && std::all_of(survey.sample.begin(), survey.sample.end(), in_cone);
}

void orient(const Cloud& cloud, const glm::dvec3& normal, Survey& survey) {
  const glm::dvec3 size = (survey.high - survey.low) * survey.stretch;
  const int thinnest = largest_axis(-size), facing = largest_axis(glm::abs(normal));
  const bool faces_one_way = std::fabs(normal[facing]) > 0.3;
  const double middle = size.x + size.y + size.z - size[thinnest] - size[largest_axis(size)];

  if (cloud.in_camera_frame || (!cloud.up && looks_like_camera_frame(survey, 1))) {
    survey.up = {0, -1, 0};
    survey.forward = survey.centre().z > 0 ? glm::normalize(survey.centre()) : glm::dvec3(0, 0, 1);
  } else if (!cloud.up && looks_like_camera_frame(survey, -1)) {
    survey.up = {0, 1, 0};  // as OpenGL has a camera
    survey.forward = glm::normalize(survey.centre());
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

glm::dvec2 metres_per_degree(double latitude) {
  constexpr double kEquator = 6378137, kEccentricitySquared = 6.69437999014e-3;
  const double angle = glm::radians(glm::clamp(latitude, -89.0, 89.0));
  const double w = std::sqrt(1 - kEccentricitySquared * std::sin(angle) * std::sin(angle));
  return glm::radians(kEquator / w) * glm::dvec2(std::cos(angle), (1 - kEccentricitySquared) / (w * w));
}

Survey survey_cloud(const Cloud& cloud, const std::vector<PointId>& sample, const NamedUnits& named) {
  Survey survey;
  settle_units(cloud, named, survey);
  if (cloud.size() == 0) return survey;
  std::vector<glm::dvec3> places = positions_of(cloud, sample);
  // In whole metres, so that the same site gets the same stretch from any sample.
  if (cloud.geographic)
    survey.stretch = {glm::round(metres_per_degree(median_of(places).y)), survey.stretch.z};
  survey.is_dark = !cloud.sensor && is_dark(cloud, sample);
  for (int axis = 0; axis < 3; ++axis) survey.reach[axis] = reach_along(axis, cloud, places);
  static_cast<Extent&>(survey) = extent_of(std::move(places), survey.stretch);
  orient(cloud, mean_normal(cloud, sample), survey);
  return survey;
}

}  // namespace pixelrace
