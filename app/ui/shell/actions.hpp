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
/// If it is enabled. A failure becomes a notice.
void perform(Ui& ui, const Action& action);
void answer_key(Ui& ui, KeyPress press);

}  // namespace pixelrace
