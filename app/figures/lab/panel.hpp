// The race lab's panels, in the window and in saved pictures alike.
#pragma once

#include "app/figures/style/widgets.hpp"
#include "app/state/kernel_desk.hpp"

namespace pixelrace {

struct LabContext {
  Scene& scene;
  LabResults& results;
  const Frame& frame;
  /// A picture leaves out the buttons.
  bool interactive;
  /// Null in a picture.
  KernelDesk* desk = nullptr;
};

struct LabPanelFacts {
  LabPanel panel;
  /// In the window.
  const char* title;
  void (*draw)(const LabContext&);
  /// In a picture: whether it stands beside the image or takes its place, and the height that it is laid out
  /// for.
  bool stands_beside = false;
  float height = 540;
};

/// The one that the scene names.
void draw_lab_panel(const LabContext& lab, const Area& box);

void draw_source_panel(const LabContext& lab);
void draw_table_panel(const LabContext& lab);
void draw_plot_panel(const LabContext& lab);
void draw_inspector_panel(const LabContext& lab);
void draw_stepper_panel(const LabContext& lab);
void draw_histogram_panel(const LabContext& lab);

/// A new panel is a file in this folder, a row here, and a name in LabPanel and kLabPanelNames
/// (render/scene/scene.hpp) for scenes to store. What it needs measured goes in LabResults, which both
/// Stage::draw and shoot must fill.
inline constexpr std::array<LabPanelFacts, kLabPanelNames.size() - 1> kLabPanels{{
    {LabPanel::kSource, "Kernel", draw_source_panel, false, 660},
    {LabPanel::kTable, "Table", draw_table_panel, false, 350},
    {LabPanel::kPlot, "Plot", draw_plot_panel, true},
    {LabPanel::kInspector, "Inspect", draw_inspector_panel, true},
    {LabPanel::kStepper, "Step", draw_stepper_panel},
    {LabPanel::kHistogram, "Outcomes", draw_histogram_panel},
}};
static_assert(kLabPanels.back().panel != LabPanel::kNone, "every LabPanel needs a row");

/// Any but kNone.
const LabPanelFacts& facts_of(LabPanel panel);
/// Of a picture of an image with this panel.
Size size_with_panel(LabPanel panel, Size image);
/// A row of buttons, drawn by `tabs` or `segments`. Returns the panel that was clicked.
std::optional<LabPanel> choose_panel(decltype(tabs)& row, LabPanel current, float width = 0);

/// Boxes for the five threads' depths.
void edit_depths(Lab& lab);
/// Begins a table with a row of headings. Those from `first_number` on are aligned to the right.
bool begin_table(Names columns, size_t first_number, ImGuiTableFlags flags = 0);
void number_cell(const char* words, ImU32 colour = palette::kText);

}  // namespace pixelrace
