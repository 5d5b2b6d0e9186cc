#include "app/ui/panels/panels.hpp"

namespace pixelrace {
namespace {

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

}  // namespace

void draw_colour_rows(Ui& ui) {
  const Model& model = ui.model();
  Colouring& colouring = ui.scene.colouring;
  const bool by_depth = ui.scene.colours_by_depth();
  ImGui::SetNextItemWidth(
      row_label("Colour by", "The file's colours, the height, the depth or any of its fields.") - px(24));
  if (ImGui::BeginCombo(
          "##field",
          Typeset(colouring.by == "auto"
                      ? Label("auto: {}", by_depth ? "depth" : model.paint.field.c_str()).c_str()
                      : colouring.by.c_str()),
          ImGuiComboFlags_HeightLarge)) {
    int id = 0;
    for (const std::string& field : colour_fields(*model.cloud)) {
      if (list_item(id++, field.c_str(), field == colouring.by)) {
        colouring.by = field;
        colouring.range = {};
      }
    }
    ImGui::EndCombo();
  }
  ImGui::SameLine();
  if (icon_button(Icon::kReset, "Reset", colouring.by != "auto")) {
    colouring.by = "auto";
    colouring.range = {};
  }

  if (!by_depth && model.paint.kind != Paint::Kind::kHeight && model.paint.kind != Paint::Kind::kField)
    return;
  ui.rows.row("colour-map");
  const Range shown = by_depth ? ui.stage.frame().depth_range : model.paint.usual;
  const Range slider = by_depth ? Range{0, std::max(3 * ui.stage.frame().camera.distance,
                                                    glm::length(model.survey.high - model.survey.low) / 2)}
                                : widened(model.paint.usual.min, model.paint.usual.max, 0.25);
  ui.rows.row("colour-range", {std::array{shown.min, shown.max}, std::array{slider, slider}});
}

void draw_look_panel(Ui& ui) {
  const Model& model = ui.model();
  ImGui::Spacing();
  if (!has_file(ui)) draw_colour_rows(ui);
  draw_point_rows(ui, model);
}

}  // namespace pixelrace
