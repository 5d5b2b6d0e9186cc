#include "app/ui/actions.hpp"
#include "app/ui/overlays.hpp"

namespace pixelrace {
namespace {

Range widened(double low, double high, double share) {
  const double margin = high != low ? std::fabs(high - low) * share : 1;
  return {std::min(low, high) - margin, std::max(low, high) + margin};
}

void draw_colour_rows(Ui& ui, const Model& model) {
  Colouring& colouring = ui.scene.colouring;
  ImGui::SetNextItemWidth(
      row_label("Colour by", "The file's colours, the height, the depth or any of its fields.") - px(24));
  if (ImGui::BeginCombo(
          "##field",
          colouring.by == "auto" ? Label("auto: {}", model.paint.field).c_str() : colouring.by.c_str(),
          ImGuiComboFlags_HeightLarge)) {
    int id = 0;
    for (const std::string& field : colour_fields(*model.cloud)) {
      if (list_item(id++, field.c_str(), field == colouring.by)) colouring = {field, colouring.map};
    }
    ImGui::EndCombo();
  }
  ImGui::SameLine();
  if (icon_button(Icon::kReset, "Reset", colouring.by != "auto")) colouring = {.map = colouring.map};

  const bool by_depth = colouring.by == "depth";
  if (!by_depth && model.paint.kind != Paint::Kind::kHeight && model.paint.kind != Paint::Kind::kField)
    return;
  ui.rows.row("colour-map");
  const Range shown = by_depth ? ui.stage.frame().depth_range : Range{model.paint.low, model.paint.high};
  const Range slider = by_depth ? Range{0, 3 * ui.stage.frame().camera.distance}
                                : widened(model.paint.usual.min, model.paint.usual.max, 0.25);
  ui.rows.row("colour-range", {std::array{shown.min, shown.max}, std::array{slider, slider}});
}

void draw_point_rows(Ui& ui, const Model& model) {
  Look& look = ui.scene.look;
  if (ui.rows.row("point-size")) look.world_size = {};
  const double spacing =
      model.survey.spacing > 0 ? model.survey.spacing : ui.stage.frame().camera.distance / 100;
  if (ui.rows.row("world-size", {.sliders = std::array{Range{spacing / 4, spacing * 20}}}))
    look.point_size = {};
  ui.rows.row("point-shape");
  ui.rows.row("quality");
  ui.rows.row("shading");
  if (uses_eye_dome(ui.scene, model)) ui.rows.row("edl-strength");
  ui.rows.row("background");
}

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
  if (coloured_button("Measure", ui.measuring ? palette::kSelected : palette::kControl, palette::kText,
                      {width, 0}))
    toggle_measuring(ui);
  tooltip("Then click two points. M");
  ImGui::SameLine();
  if (button("Clear", "Remove the measurement.", width, shown.measure_from.given))
    shown.measure_from = shown.measure_to = {};
  if (!shown.measure_from.given || !shown.measure_to.given) return;
  const glm::dvec3 offset = measured_offset(shown, model);
  const auto number = [&](double value) { return rounded_number(value, glm::length(offset) / 100); };
  fact("Distance", number(glm::length(offset)));
  fact("x, y, z",
       Label("{}, {}, {}", number(offset.x).c_str(), number(offset.y).c_str(), number(offset.z).c_str()));
}

}  // namespace

void draw_look_panel(Ui& ui) {
  const Model& model = *ui.stage.model();
  ImGui::Spacing();
  draw_colour_rows(ui, model);
  draw_point_rows(ui, model);
  heading("Measure and clip");
  draw_measure_rows(ui, model);
  draw_clip_rows(ui, model);
}

}  // namespace pixelrace
