#include "app/ui/context/tools.hpp"

#include "app/figures/marks.hpp"
#include "app/figures/style/widgets.hpp"
#include "app/scene/measuring.hpp"
#include "app/ui/panels/panels.hpp"

namespace pixelrace {
namespace {

bool tool_button(const char* label, const char* help, bool is_in_hand, float width) {
  const bool pressed =
      coloured_button(label, is_in_hand ? palette::kSelected : palette::kControl, palette::kText, {width, 0});
  tooltip(help);
  return pressed;
}

void draw_exaggeration_row(Ui& ui, const Model& model) {
  CameraSettings& camera = ui.scene.camera;
  const glm::dvec3 up = glm::abs(model.up());
  double factor = camera.stretch.given ? glm::dot(to_vector(camera.stretch) / model.survey.stretch, up) : 1;
  const Edit edit = ui.rows.number(
      {"Heights ×", "Draws heights larger than distances.", {1, 30}, {0.01, 1000}, false, factor == 1},
      factor);
  if (edit == Edit::kNone) return;
  camera.stretch =
      edit == Edit::kReset ? Auto<3>() : to_setting(model.survey.stretch * (1.0 + up * (factor - 1)));
}

void draw_profile_rows(Ui& ui, const Model& model) {
  Profile& profile = ui.scene.profile;
  const float half = share_of_line(2);
  if (tool_button(profile.line.given ? "Draw another" : "Draw a line",
                  "Then click its two ends on the plan. P", ui.tool == Tool::kProfile, half))
    toggle_drawing_profile(ui);
  if (!profile.line.given) return;
  ImGui::SameLine();
  if (button("Remove", nullptr, half)) {
    show_profile(ui, false);
    profile = {};
    return;
  }
  if (const auto view = segments_row("View", "On the plan, the line's ends and its middle can be dragged.",
                                     std::array{"plan", "profile"}, profile.is_on ? 1 : 0))
    show_profile(ui, *view == 1);
  const Section section(profile, model.survey, model.up());
  Profile automatic = profile;
  automatic.width = {};
  if (ui.rows.row("profile-width", {std::array{Section(automatic, model.survey, model.up()).width},
                                    std::array{Range{section.length / 1000, section.length / 2}}}))
    hold_view(ui);
  if (const auto step =
          segments_row("Step", "Moves the slice by its width. Down and Up", std::array{"back", "forward"}, 2))
    step_profile(ui, *step == 0 ? -1 : 1);
  if (profile.cuts()) draw_exaggeration_row(ui, model);
}

void draw_clip_rows(Ui& ui, const Model& model) {
  Clip& clip = ui.scene.clip;
  if (bool is_on = clip.cuts(); ImGui::Checkbox("Clip box", &is_on)) turn_clip(ui, is_on);
  tooltip("Hides the points outside a box, whose handles are on the image.");
  if (!clip.cuts()) return;
  std::array<Range, 3> sliders;
  std::array<double, 3> low{}, high{};
  for (int axis = 0; axis < 3; ++axis) {
    const Range& reach = model.survey.reach[axis];
    sliders[axis] = widened(reach.min, reach.max, 0.001);
    low[axis] = sliders[axis].min;
    high[axis] = sliders[axis].max;
  }
  const Clip before = clip;
  const bool lower_moved = ui.rows.row("clip-min", {low, sliders});
  ui.rows.row("clip-max", {high, sliders});
  ui.rows.row("clip-turn");
  // One face pushes the other along, so the box never turns inside out.
  for (size_t axis = 0; axis < 3 && clip.min.given && clip.max.given; ++axis) {
    double &from = clip.min.values[axis], &to = clip.max.values[axis];
    if (from > to) from = to = lower_moved ? from : to;
  }
  if (clip != before) hold_view(ui);
}

void draw_measurement_table(Presentation& shown, const Model& model) {
  std::vector<Measurement> all = whole_measurements(shown);
  if (all.empty() || !ImGui::BeginTable("measurements", 5)) return;
  ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, px(16));
  for (int column = 0; column < 3; ++column) ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthStretch);
  ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, px(18));
  for (const char* title : {"", "slope", "horizontal", "vertical", ""}) {
    ImGui::TableNextColumn();
    right_aligned(title, palette::kDim);
  }
  for (int i = 0; i < std::ssize(all); ++i) {
    const Lengths lengths = lengths_of(all[i], model);
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    text(Label("{}", i + 1), palette::kDim);
    for (const double length : {lengths.slope, lengths.horizontal, lengths.vertical}) {
      ImGui::TableNextColumn();
      right_aligned(measured_label(length, lengths.slope, model.survey.unit));
    }
    ImGui::TableNextColumn();
    ImGui::PushID(i);
    if (icon_button(Icon::kClose, "Remove this measurement")) {
      all.erase(all.begin() + i);
      shown.measurements = all;
      shown.measure_from = shown.measure_to = {};
    }
    ImGui::PopID();
  }
  ImGui::EndTable();
}

void draw_measure_rows(Ui& ui, const Model& model) {
  Presentation& shown = ui.scene.presentation;
  const float half = share_of_line(2);
  if (tool_button("Pick two points", "Then click them on the image. M", ui.tool == Tool::kMeasure, half))
    toggle_measuring(ui);
  ImGui::SameLine();
  if (button("Copy as CSV", "Every measurement, with its ends.", half,
             !shown.measurements.empty() || shown.measure_to.given))
    copy_measurements(ui);
  draw_measurement_table(shown, model);
  if (has_file(ui) && (!model.survey.unit || !ui.scene.units.all.empty())) draw_unit_rows(ui);
}

}  // namespace

void draw_tools_panel(Ui& ui) {
  heading("Profile");
  draw_profile_rows(ui, ui.model());
  heading("Measure");
  draw_measure_rows(ui, ui.model());
  heading("Clip");
  draw_clip_rows(ui, ui.model());
}

}  // namespace pixelrace
