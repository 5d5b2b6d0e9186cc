// Everything that a menu or a key can do is listed once. The menus and the F1 list come from that list.
#pragma once

#include <GLFW/glfw3.h>

#include "app/ui/context/ui.hpp"
#include "app/ui/desktop/gui.hpp"

namespace pixelrace {

constexpr int kCtrl = GLFW_MOD_CONTROL, kShift = GLFW_MOD_SHIFT, kAlt = GLFW_MOD_ALT;

struct Action {
  /// The menu is null for an action that is in none.
  const char* menu;
  const char* name;
  /// This is the key's name as it is shown, or null if there is no key.
  const char* shortcut;
  KeyPress press;
  void (*run)(Ui&);
  bool (*is_enabled)(const Ui&) = [](const Ui&) { return true; };
};

std::span<const Action> all_actions();
/// Runs the action if it is enabled. A failure becomes a notice.
void perform(Ui& ui, const Action& action);
void answer_key(Ui& ui, KeyPress press);

/// These are the editor's own, which count only while it has the keys.
std::span<const Action> editor_actions();
void answer_in_editor(Ui& ui, const KeyPress& press);
void answer_in_search(Ui& ui, const KeyPress& press);
void draw_editor_menu(Ui& ui);

}  // namespace pixelrace
