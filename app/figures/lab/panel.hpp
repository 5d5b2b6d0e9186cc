// These functions draw the race lab's panels, in the window and in saved pictures alike.
#pragma once

#include "app/figures/style/widgets.hpp"
#include "app/state/kernel_editor.hpp"

namespace pixelrace {

struct LabContext {
  Scene& scene;
  LabResults& results;
  const Frame& frame;
  /// A picture leaves out the buttons.
  bool interactive;
  /// The editor is null in a picture.
  KernelEditor* editor = nullptr;
  /// The level is null outside a course.
  const Level* level = nullptr;
  bool is_presented = false;
  /// The tabs start this far into the panel.
  float tabs_indent = 0;

  /// A picture or a presentation cannot be scrolled, so its panel shrinks to fit.
  bool must_fit() const { return !interactive || is_presented; }
  bool is_level_to_break() const { return level != nullptr && level->kind == Level::Kind::kBreak; }
};

struct LabPanelFacts {
  LabPanel panel;
  /// The window's tab has this title.
  const char* title;
  void (*draw)(const LabContext&);
  /// Returns the size that shows the whole panel, when it is laid out in `room`.
  ImVec2 (*needs)(const LabContext&, ImVec2 room);
  /// In a picture, the panel stands beside the image instead of taking its place.
  bool stands_beside = false;
};

/// Draws the panel that the scene names.
void draw_lab_panel(const LabContext& lab, const Area& box);

void draw_source_panel(const LabContext& lab);
void draw_table_panel(const LabContext& lab);
void draw_plot_panel(const LabContext& lab);
void draw_inspector_panel(const LabContext& lab);
void draw_stepper_panel(const LabContext& lab);
void draw_histogram_panel(const LabContext& lab);

ImVec2 source_needs(const LabContext& lab, ImVec2 room);
ImVec2 stepper_needs(const LabContext& lab, ImVec2 room);
template <int kWidth, int kHeight, int kForButtons>
ImVec2 fixed_needs(const LabContext& lab, ImVec2 /*room*/) {
  return {px(kWidth), px(kHeight) + (lab.interactive ? px(kForButtons) : 0)};
}

/// A new panel is a file in this folder, a row here, and a name in LabPanel and kLabPanelNames
/// (render/scene/scene.hpp) for scenes to store. What it needs measured goes in LabMeasurements.
inline constexpr std::array<LabPanelFacts, kLabPanelNames.size() - 1> kLabPanels{{
    {LabPanel::kSource, "Kernel", draw_source_panel, source_needs},
    {LabPanel::kTable, "Table", draw_table_panel, fixed_needs<420, 315, 0>},
    {LabPanel::kPlot, "Plot", draw_plot_panel, fixed_needs<370, 260, 25>, true},
    {LabPanel::kInspector, "Inspect", draw_inspector_panel, fixed_needs<400, 290, 45>, true},
    {LabPanel::kStepper, "Step", draw_stepper_panel, stepper_needs},
    {LabPanel::kHistogram, "Outcomes", draw_histogram_panel, fixed_needs<400, 345, 55>},
}};
static_assert(kLabPanels.back().panel != LabPanel::kNone, "every LabPanel needs a row");

/// `panel` must not be kNone.
const LabPanelFacts& facts_of(LabPanel panel);
/// Returns the size of a picture that has a panel beside this image.
inline Size size_beside_a_panel(Size image) { return {image.width + image.height * 5 / 6 + 1, image.height}; }

/// Returns the name of the kernel that the scene studies.
const char* kernel_name(const Scene& scene);

/// Draws boxes for the five threads' depths.
void edit_depths(Lab& lab);
/// Begins a table with a row of headings. Those from `first_number` on are aligned to the right.
bool begin_table(Names columns, size_t first_number, ImGuiTableFlags flags = 0);
void number_cell(const char* words, ImU32 colour = palette::kText);

}  // namespace pixelrace
