// Everything that a menu or a key can do, listed once. The menus and the F1 list come from it.
#pragma once

#include "app/ui/context/ui.hpp"
#include "app/ui/desktop/gui.hpp"

namespace pixelrace {

struct Action {
  /// Null if it is in no menu.
  const char* menu;
  const char* name;
  /// As shown; null if it has no key.
  const char* shortcut;
  KeyPress press;
  void (*run)(Ui&);
  bool (*is_enabled)(const Ui&) = [](const Ui&) { return true; };
};

std::span<const Action> all_actions();
void answer_key(Ui& ui, KeyPress press);

void save_picture(Ui& ui);
void start_export(Ui& ui);
void frame_the_cloud(Ui& ui);
void toggle_measuring(Ui& ui);
void start_built_in_lesson(Ui& ui);

/// Changes the camera that is on show, and stores its pose in the scene.
template <class Change>
void move_camera(Ui& ui, const Change& change) {
  ui.bench.notices.attempt([&] {
    Camera camera = resolve_camera(ui.scene.camera, *ui.stage.model(), ui.stage.frame().size);
    change(camera);
    store_pose(camera, ui.scene.camera);
  });
}

}  // namespace pixelrace
