#include "app/figures/overlays.hpp"
#include "app/ui/panels/panels.hpp"

namespace pixelrace {
namespace {

void draw_clip_rows(Ui& ui, const Model& model) {
  Look& look = ui.scene.look;
  std::array<Range, 3> sliders;
  std::array<double, 3> low{}, high{};
  for (int axis = 0; axis < 3; ++axis) {
    sliders[axis] = widened(model.survey.low[axis], model.survey.high[axis], 0.02);
    const Range whole = widened(model.cloud->min[axis], model.cloud->max[axis], 0.001);
    low[axis] = whole.min, high[axis] = whole.max;
  }
  if (bool clips = look.clip_min.given || look.clip_max.given; ImGui::Checkbox("Clip box", &clips)) {
    look.clip_min = {low, clips};
    look.clip_max = {high, clips};
  }
  tooltip("Hides the points outside a box.");
  if (!look.clip_min.given && !look.clip_max.given) return;
  const bool lower_moved = ui.rows.row("clip-min", {low, sliders});
  ui.rows.row("clip-max", {high, sliders});
  // One face pushes the other along, so the box never turns inside out.
  for (size_t axis = 0; axis < 3 && look.clip_min.given && look.clip_max.given; ++axis) {
    double &from = look.clip_min.values[axis], &to = look.clip_max.values[axis];
    if (from > to) from = to = lower_moved ? from : to;
  }
}

void draw_measure_rows(Ui& ui, const Model& model) {
  Presentation& shown = ui.scene.presentation;
  const float width = share_of_line(2);
  if (coloured_button("Pick two points", ui.measuring ? palette::kSelected : palette::kControl,
                      palette::kText, {width, 0}))
    toggle_measuring(ui);
  tooltip("Then click them on the image. M");
  ImGui::SameLine();
  if (button("Clear", "Remove the measurement.", width, shown.measure_from.given))
    shown.measure_from = shown.measure_to = {};
  if (!shown.measure_from.given || !shown.measure_to.given) return;
  const glm::dvec3 offset = measured_offset(shown, model);
  const auto number = [&](double value) { return rounded_number(value, glm::length(offset) / 10); };
  fact("Distance", number(glm::length(offset)));
  fact("x, y, z",
       Label("{}, {}, {}", number(offset.x).c_str(), number(offset.y).c_str(), number(offset.z).c_str()));
}

}  // namespace

void draw_tools_panel(Ui& ui) {
  heading("Clip");
  draw_clip_rows(ui, ui.model());
  heading("Measure");
  draw_measure_rows(ui, ui.model());
}

}  // namespace pixelrace
