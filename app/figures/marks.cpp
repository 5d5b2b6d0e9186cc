#include "app/figures/marks.hpp"

#include "app/figures/style/widgets.hpp"
#include "app/scene/measuring.hpp"

namespace pixelrace {
namespace {

/// Draws the part of a line between two places of the cloud that lies in front of the camera.
void draw_segment(ImDrawList& list, const Overlay& overlay, glm::dvec3 from, glm::dvec3 to, ImU32 colour,
                  float weight) {
  const Camera& camera = overlay.frame.camera;
  const double nearest = camera.distance / 100, a = camera.to_camera_space(from).z,
               b = camera.to_camera_space(to).z;
  if (a < nearest && b < nearest) return;
  if (a < nearest || b < nearest) (a < b ? from : to) = glm::mix(from, to, (nearest - a) / (b - a));
  const auto start = screen_place(overlay, from), end = screen_place(overlay, to);
  if (start && end) list.AddLine(*start, *end, colour, weight);
}

void draw_end(ImDrawList& list, const Overlay& overlay, const glm::dvec3& end) {
  if (const auto place = screen_place(overlay, end)) {
    list.AddCircleFilled(*place, px(5), palette::kInk);
    list.AddCircleFilled(*place, px(3), palette::kAccent);
  }
}

}  // namespace

std::optional<ImVec2> screen_place(const Overlay& overlay, const glm::dvec3& place) {
  const glm::dvec3 p = overlay.frame.camera.project(place);
  return p.z > 0 ? std::optional(overlay.placement.to_screen(p.x, p.y)) : std::nullopt;
}

Label measured_label(double length, double whole, const std::optional<Unit>& unit) {
  const auto decimals =
      static_cast<int>(whole > 0 ? clamped(3 - std::floor(std::log10(whole)), 2.0, 12.0) : 2);
  return Label("{:.{}f}{}{}", length, decimals, unit ? " " : "", unit ? symbol_of(*unit) : "");
}

void draw_measurements(ImDrawList& list, const Overlay& overlay) {
  const Presentation& shown = overlay.scene.presentation;
  const Model& model = *overlay.model;
  const std::vector<Measurement> all = whole_measurements(shown);
  for (size_t i = 0; i < all.size(); ++i) {
    const auto& [from, to] = all[i];
    // A measurement that was made elsewhere would seem to lie in the slice.
    const std::optional<Section>& section = model.section;
    if (section && std::min(std::fabs(section->aside_of(from)), std::fabs(section->aside_of(to))) >
                       0.501 * section->width)
      continue;
    const double rise = glm::dot(to - from, model.up());
    const glm::dvec3 corner = (rise > 0 ? to : from) - std::fabs(rise) * model.up();
    for (const glm::dvec3& end : {from, to})
      draw_segment(list, overlay, corner, end, faded(palette::kAccent, 0xB0), px(1));
    draw_segment(list, overlay, from, to, palette::kInk, px(4));
    draw_segment(list, overlay, from, to, palette::kText, px(2));
    draw_end(list, overlay, from);
    draw_end(list, overlay, to);
    const auto start = screen_place(overlay, from), end = screen_place(overlay, to);
    if (!start || !end) continue;
    const Lengths lengths = lengths_of(all[i], model);
    // On a plan, an unlabelled length is taken for a horizontal one.
    const bool misleads = overlay.scene.camera.plan.is_on && lengths.slope > 1.0001 * lengths.horizontal;
    const Label length("{}{}", measured_label(lengths.slope, lengths.slope, model.survey.unit).c_str(),
                       misleads ? " slope" : "");
    const bool is_steep = std::fabs(end->y - start->y) > std::fabs(end->x - start->x);
    draw_tag(list, (*start + *end) * 0.5F + (is_steep ? ImVec2(px(10), 0) : ImVec2(0, -px(8))),
             is_steep ? ImVec2(0, 0.5F) : ImVec2(0.5F, 1),
             all.size() > 1 ? Label("{}: {}", i + 1, length.c_str()).c_str() : length.c_str());
  }
  for (const Auto<3>& end : {shown.measure_from, shown.measure_to}) {
    if (end.given && shown.measure_from.given != shown.measure_to.given)
      draw_end(list, overlay, to_vector(end));
  }
}

void draw_clip_box(ImDrawList& list, const Overlay& overlay, const ClipBox& box) {
  const auto corner = [&](int bits) {
    return box.place_at(glm::dvec3(bits & 1, bits >> 1 & 1, bits >> 2) * 2.0 - 1.0);
  };
  for (int bits = 0; bits < 8; ++bits) {
    for (const int axis : {1, 2, 4}) {
      if ((bits & axis) == 0)
        draw_segment(list, overlay, corner(bits), corner(bits | axis), faded(palette::kAccent, 0xA0), px(1));
    }
  }
}

double height_of_plan(const Model& model) { return glm::dot(model.filtered_extent.median, model.up()); }

void draw_profile_line(ImDrawList& list, const Overlay& overlay, const Section& section) {
  const double height = height_of_plan(*overlay.model), half = section.width / 2;
  const std::array corners{section.place_at(0, -half, height),
                           section.place_at(section.length, -half, height),
                           section.place_at(section.length, half, height), section.place_at(0, half, height)};
  for (size_t i = 0; i < corners.size(); ++i)
    draw_segment(list, overlay, corners[i], corners[(i + 1) % 4], palette::kInk, px(4));
  for (size_t i = 0; i < corners.size(); ++i)
    draw_segment(list, overlay, corners[i], corners[(i + 1) % 4], palette::kAccent, px(2));
  draw_end(list, overlay, section.place_at(0, 0, height));
}

}  // namespace pixelrace
