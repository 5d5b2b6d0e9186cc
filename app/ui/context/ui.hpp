// What the window's panels share, and the panels themselves. They edit the scene and never draw it.
#pragma once

#include "app/export/save_queue.hpp"
#include "app/ui/context/stage.hpp"
#include "app/ui/dialogs/export_dialog.hpp"
#include "app/ui/dialogs/file_dialog.hpp"
#include "app/ui/widgets/setting_rows.hpp"

namespace pixelrace {

enum class Tab : uint8_t { kCamera, kLook, kTools, kRace, kCloud };

struct Ui {
  Ui(Workbench& workbench, Stage& drawn) : bench(workbench), scene(workbench.scene), stage(drawn) {}

  Workbench& bench;
  Scene& scene;
  Stage& stage;
  SaveQueue saves{bench.notices};
  SettingRows rows{scene, bench.notices};
  FileDialog file_dialog;
  ExportDialog export_dialog;

  Tab tab = Tab::kCamera;
  bool presenting = false, shows_panel = true, shows_keys = false;
  /// Clicks set the ends of a measurement.
  bool measuring = false;
  bool quits = false;
  std::string viewpoint_name;

  /// A cloud is on show, so the stage's frame has a camera.
  bool has_cloud() const { return scene.is_cloud() && stage.shows(scene); }
  Scene pinned_scene() const { return pinned(scene, stage.model(), stage.frame().size); }
};

void draw_menu_bar(Ui& ui);
void draw_key_list(Ui& ui);
void draw_side_panel(Ui& ui, const Area& area);
void draw_kernel_panel(Ui& ui);
void draw_camera_panel(Ui& ui);
void draw_look_panel(Ui& ui);
void draw_tools_panel(Ui& ui);
void draw_race_panel(Ui& ui);
void draw_cloud_panel(Ui& ui);
/// The rows for the image's size and its magnifier.
void draw_canvas_rows(Ui& ui);

float lesson_bar_height(const Ui& ui, float width);
void draw_lesson_bar(Ui& ui, const Area& area);
void draw_status_bar(Ui& ui, const Area& area, double frames_per_second);
/// Over the top right of `area`.
void draw_notices(Notices& notices, const Area& area);
/// Beside the pointer.
void draw_hover_card(const Model& model, size_t point);

}  // namespace pixelrace
