// These functions draw the side panel and its tabs.
#pragma once

#include "app/ui/context/ui.hpp"

namespace pixelrace {

void draw_side_panel(Ui& ui, const Area& area);

/// Draws the panel of the line, the ripple or any task.
void draw_kernel_panel(Ui& ui);
/// Draws the part of that panel that a level has too.
void draw_parameter_rows(Ui& ui);
/// This stands in place of a count of no wrong results, which would seem to deny the verdict.
constexpr const char* kRightByChance = "The live picture hides what Check found.";
/// These draw a task's count of wrong results, and the rows for its parameters and blocks.
void draw_task_tally(Ui& ui);
void draw_task_rows(Ui& ui);
void draw_level_panel(Ui& ui, const Level& level);
void draw_program_panel(Ui& ui);
/// Draws the dialog with a level's solution.
void draw_solution(Ui& ui);
/// Draws the rows for the image's size and its magnifier.
void draw_canvas_rows(Ui& ui);

void draw_colour_rows(Ui& ui);
void draw_filter_rows(Ui& ui);
void draw_unit_rows(Ui& ui);
/// These take the place of the pose's rows while the camera is calibrated.
void draw_nudge_rows(Ui& ui);
void draw_calibration_rows(Ui& ui);
void draw_data_panel(Ui& ui);
void draw_camera_panel(Ui& ui);
void draw_look_panel(Ui& ui);
void draw_tools_panel(Ui& ui);
void draw_race_panel(Ui& ui);
void draw_cloud_panel(Ui& ui);

struct TabFacts {
  Tab tab;
  const char* title;
  void (*draw)(Ui&);
  bool (*is_offered)(const Ui&) = [](const Ui&) { return true; };
};

inline bool has_file(const Ui& ui) { return !ui.scene.source.inputs.empty(); }
/// With a file open, the race lab is offered only to someone who has shown an interest in the race.
inline bool offers_race_lab(const Ui& ui) {
  const Lab& lab = ui.scene.lab;
  return !has_file(ui) || ui.tab == Tab::kRace || ui.scene.depth_test != kAtomicTest ||
         lab.view != LabView::kImage || lab.panel != LabPanel::kNone;
}

/// A cloud has these tabs. A new one is a file in this folder, a row here, and a name in Tab.
inline constexpr std::array kTabs{TabFacts{Tab::kData, "Data", draw_data_panel, has_file},
                                  TabFacts{Tab::kCamera, "Camera", draw_camera_panel},
                                  TabFacts{Tab::kLook, "Look", draw_look_panel},
                                  TabFacts{Tab::kTools, "Tools", draw_tools_panel},
                                  TabFacts{Tab::kRace, "Race lab", draw_race_panel, offers_race_lab},
                                  TabFacts{Tab::kCloud, "Cloud", draw_cloud_panel}};

}  // namespace pixelrace
