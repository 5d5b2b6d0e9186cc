#include "app/ui/shell/actions.hpp"

#include <GLFW/glfw3.h>

#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

using Motion = TextBuffer::Motion;

struct MotionKey {
  int key;
  Motion plain, with_control;
};

constexpr std::array<MotionKey, 8> kMotionKeys{{{GLFW_KEY_LEFT, Motion::kLeft, Motion::kWordLeft},
                                                {GLFW_KEY_RIGHT, Motion::kRight, Motion::kWordRight},
                                                {GLFW_KEY_UP, Motion::kUp, Motion::kUp},
                                                {GLFW_KEY_DOWN, Motion::kDown, Motion::kDown},
                                                {GLFW_KEY_PAGE_UP, Motion::kPageUp, Motion::kPageUp},
                                                {GLFW_KEY_PAGE_DOWN, Motion::kPageDown, Motion::kPageDown},
                                                {GLFW_KEY_HOME, Motion::kHome, Motion::kTop},
                                                {GLFW_KEY_END, Motion::kEnd, Motion::kBottom}}};

bool edit_by_control_key(TextBuffer& buffer, int key, bool shift) {
  if (key == GLFW_KEY_A) {
    buffer.move(Motion::kTop);
    buffer.move(Motion::kBottom, true);
  } else if (key == GLFW_KEY_C || key == GLFW_KEY_X) {
    if (buffer.selected().empty()) return true;
    ImGui::SetClipboardText(buffer.selected().c_str());
    if (key == GLFW_KEY_X) buffer.type("");
  } else if (key == GLFW_KEY_V) {
    const char* pasted = ImGui::GetClipboardText();
    if (pasted != nullptr && *pasted != '\0') buffer.type(with_plain_line_ends(pasted));
  } else if (key == GLFW_KEY_Z || key == GLFW_KEY_Y) {
    key == GLFW_KEY_Y || shift ? buffer.redo() : buffer.undo();
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool edit_by_key(TextBuffer& buffer, const KeyPress& press) {
  const bool control = (press.mods & GLFW_MOD_CONTROL) != 0, shift = (press.mods & GLFW_MOD_SHIFT) != 0;
  if (const auto* found = std::ranges::find(kMotionKeys, press.key, &MotionKey::key);
      found != kMotionKeys.end()) {
    buffer.move(control ? found->with_control : found->plain, shift);
  } else if (press.key == GLFW_KEY_BACKSPACE) {
    buffer.erase(control ? Motion::kWordLeft : Motion::kLeft);
  } else if (press.key == GLFW_KEY_DELETE) {
    buffer.erase(control ? Motion::kWordRight : Motion::kRight);
  } else if (control) {
    return edit_by_control_key(buffer, press.key, shift);
  } else if (press.key == GLFW_KEY_ENTER || press.key == GLFW_KEY_KP_ENTER) {
    buffer.break_line();
  } else if (press.key == GLFW_KEY_TAB) {
    buffer.indent(shift);
  } else {
    // Any other key but a function key is a letter, which arrives by itself.
    return press.key < GLFW_KEY_F1 || press.key > GLFW_KEY_F12;
  }
  return true;
}

}  // namespace pixelrace
