#include <algorithm>

#include "app/ui/panels/panels.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "render/cloud/demos.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

void draw_point_count(Ui& ui) {
  const Source& source = ui.scene.source;
  const bool is_file = !source.inputs.empty();
  const auto whole =
      static_cast<double>(is_file ? ui.model().cloud->points_in_files : default_point_count(source.demo));
  const double most = is_file ? whole : std::max(whole, 2e7);
  ui.rows.row("points", {std::array{whole},
                         std::array{Range{std::clamp(most / 1000, 1.0, 1000.0), std::max(most, 1.0)}}});
}

}  // namespace

void draw_race_panel(Ui& ui) {
  Lab& lab = ui.scene.lab;
  ImGui::Spacing();
  if (const DepthTest before = ui.scene.depth_test; ui.rows.row("depth-test")) {
    const DepthTest chosen = std::exchange(ui.scene.depth_test, before);
    if (chosen == kOwnTest && (ui.scene.kernel.text.empty() || ui.scene.kernel.task->has_picture())) {
      ui.scene.kernel = {.text = std::string(source_of(before)), .is_trusted = true};
      show_editor(ui);
    }
    choose_depth_test(ui.scene, chosen);
  }
  paragraph(facts_of(ui.scene.depth_test).idea);

  heading("See it");
  if (const auto view = segments("view", std::array{"Image", "Wipe", "Faults", "Flicker", "Heat"},
                                 static_cast<size_t>(lab.view))) {
    lab.view = static_cast<LabView>(*view);
    contrast_wipe(ui.scene);
    if (lab.panel == LabPanel::kStepper) lab.panel = LabPanel::kSource;  // which would hide the picture
  }
  tooltip(
      "The image; a wipe between two tests; wrong pixels by kind; pixels that change while nothing moves; or "
      "points on each pixel.");
  if (const DepthTest before = lab.wipe_with;
      lab.view == LabView::kWipe && ui.rows.row("wipe-with") && lab.wipe_with == ui.scene.depth_test) {
    lab.wipe_with = before;
    choose_depth_test(ui.scene, before);  // the two change sides
  }
  if (lab.panel == LabPanel::kNone && button("Look inside",
                                             "Opens a panel with the kernel to edit, every method timed, one "
                                             "pixel's points, and a few threads to step by hand. K",
                                             -FLT_MIN))
    show_editor(ui);
  ImGui::Checkbox("Freeze the frame", &ui.bench.frozen);
  tooltip("Keeps one run of the race on show; the wheel then magnifies. Space");
  ui.rows.row("magnify");

  heading("Provoke it");
  ui.rows.row("block-size");
  ui.rows.row("order");
  draw_point_count(ui);
  ui.rows.row("seed");
  if (ui.bench.lesson() == nullptr &&
      button("Start the lesson", "Step by step from the symptom to the fix. L", -FLT_MIN))
    resume_lesson(ui);
}

}  // namespace pixelrace
