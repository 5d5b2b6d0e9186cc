// The race lab's panels, in the window and in saved pictures alike.
#pragma once

#include "app/figures/style/widgets.hpp"
#include "app/state/lab_results.hpp"

namespace pixelrace {

struct LabContext {
  Scene& scene;
  LabResults& results;
  const Frame& frame;
  /// A picture leaves out the buttons.
  bool interactive;
};

/// What each is called in the window, in the order of LabPanel.
inline constexpr std::array kLabPanelTitles{"None", "Source", "Table", "Plot", "Inspect", "Step", "Outcomes"};

/// The one that the scene names.
void draw_lab_panel(const LabContext& lab, const Area& box);

void draw_source_panel(const LabContext& lab);
void draw_table_panel(const LabContext& lab);
void draw_plot_panel(const LabContext& lab);
void draw_inspector_panel(const LabContext& lab);
void draw_stepper_panel(const LabContext& lab);
void draw_histogram_panel(const LabContext& lab);

/// One sentence on how a depth test works, and whether it is right.
const char* idea_of(DepthTest test);
/// A line of code, on a band of `mark` unless that is 0.
void code_line(std::string_view code, ImU32 mark);
/// Boxes for the five threads' depths.
void edit_depths(Lab& lab);
/// Begins a table with a row of headings. Those from `first_number` on are aligned to the right.
bool begin_table(Names columns, size_t first_number, ImGuiTableFlags flags = 0);
void number_cell(const char* words, ImU32 colour = palette::kText);

}  // namespace pixelrace
