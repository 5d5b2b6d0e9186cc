// Everything that a menu or a key can do is listed once. The menus and the F1 list come from that list.
#pragma once

#include "app/kernel/text_buffer.hpp"
#include "app/ui/context/ui.hpp"
#include "app/ui/desktop/gui.hpp"

namespace pixelrace {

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

/// Returns false if the editor does not use the key.
bool edit_by_key(TextBuffer& buffer, const KeyPress& press);

}  // namespace pixelrace
