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

TextBuffer& buffer_of(Ui& ui) { return ui.editor.tab().buffer; }

void copy(Ui& ui) {
  if (const std::string selected = buffer_of(ui).selected(); !selected.empty())
    ImGui::SetClipboardText(selected.c_str());
}

void cut(Ui& ui) {
  copy(ui);
  buffer_of(ui).type("");
}

void paste(Ui& ui) {
  const char* pasted = ImGui::GetClipboardText();
  if (pasted != nullptr && *pasted != '\0') buffer_of(ui).type(with_plain_line_ends(pasted));
}

void select_all(Ui& ui) {
  buffer_of(ui).move(Motion::kTop);
  buffer_of(ui).move(Motion::kBottom, true);
}

const Action* action_for(KeyPress press) {
  if (press.key == GLFW_KEY_Z && press.mods == (kCtrl | kShift)) press = {GLFW_KEY_Y, kCtrl};
  if (press.key == GLFW_KEY_7 && press.mods == (kCtrl | kShift))
    press = {GLFW_KEY_SLASH, kCtrl};  // as in much of Europe
  const auto found = std::ranges::find_if(editor_actions(), [&](const Action& action) {
    return action.press.key == press.key && action.press.mods == press.mods;
  });
  return found == editor_actions().end() ? nullptr : &*found;
}

bool is_enter(const KeyPress& press) { return press.key == GLFW_KEY_ENTER || press.key == GLFW_KEY_KP_ENTER; }

/// This and the next return false if they do not use the key.
bool answer_in_completion(Completion& completion, TextBuffer& buffer, const KeyPress& press) {
  if (!completion.is_open(buffer) || press.mods != 0) return false;
  if (press.key == GLFW_KEY_TAB || is_enter(press)) {
    completion.accept(buffer);
  } else if (press.key == GLFW_KEY_DOWN || press.key == GLFW_KEY_UP) {
    completion.choose(completion.chosen() +
                      (press.key == GLFW_KEY_DOWN ? 1 : completion.offers().size() - 1));
  } else if (press.key == GLFW_KEY_ESCAPE) {
    completion.close();
  } else {
    return false;
  }
  return true;
}

bool edit_by_key(TextBuffer& buffer, const KeyPress& press) {
  const bool control = (press.mods & kCtrl) != 0, shift = (press.mods & kShift) != 0;
  if (const auto* found = std::ranges::find(kMotionKeys, press.key, &MotionKey::key);
      found != kMotionKeys.end()) {
    buffer.move(control ? found->with_control : found->plain, shift);
  } else if (press.key == GLFW_KEY_BACKSPACE) {
    buffer.erase(control ? Motion::kWordLeft : Motion::kLeft);
  } else if (press.key == GLFW_KEY_DELETE) {
    buffer.erase(control ? Motion::kWordRight : Motion::kRight);
  } else if (control) {
    return false;
  } else if (is_enter(press)) {
    buffer.break_line();
  } else if (press.key == GLFW_KEY_TAB) {
    buffer.indent(shift);
  } else {
    // Any other key but a function key is a letter, which arrives by itself.
    return press.key < GLFW_KEY_F1 || press.key > GLFW_KEY_F12;
  }
  return true;
}

}  // namespace

std::span<const Action> editor_actions() {
  using Request = KernelEditor::Request;
  using Which = TextSearch::Which;
  // clang-format off
  static const std::vector<Action> kActions{
      {"Text", "Undo", "Ctrl+Z", {GLFW_KEY_Z, kCtrl}, [](Ui& ui) { buffer_of(ui).undo(); }},
      {"Text", "Redo", "Ctrl+Y", {GLFW_KEY_Y, kCtrl}, [](Ui& ui) { buffer_of(ui).redo(); }},
      {"Text", "Cut", "Ctrl+X", {GLFW_KEY_X, kCtrl}, cut},
      {"Text", "Copy", "Ctrl+C", {GLFW_KEY_C, kCtrl}, copy},
      {"Text", "Paste", "Ctrl+V", {GLFW_KEY_V, kCtrl}, paste},
      {"Text", "Select all", "Ctrl+A", {GLFW_KEY_A, kCtrl}, select_all},
      {"Search", "Find", "Ctrl+F", {GLFW_KEY_F, kCtrl}, [](Ui& ui) { ui.editor.search.open(buffer_of(ui), false); }},
      {"Search", "Replace", "Ctrl+H", {GLFW_KEY_H, kCtrl}, [](Ui& ui) { ui.editor.search.open(buffer_of(ui), true); }},
      {"Search", "Find the next", "F3", {GLFW_KEY_F3}, [](Ui& ui) { ui.editor.search.select(buffer_of(ui), Which::kNext); }},
      {"Search", "Find the previous", "Shift+F3", {GLFW_KEY_F3, kShift}, [](Ui& ui) { ui.editor.search.select(buffer_of(ui), Which::kPrevious); }},
      {"Code", "Complete the name", "Ctrl+Space", {GLFW_KEY_SPACE, kCtrl},
       [](Ui& ui) { ui.editor.completion.update(buffer_of(ui), *ui.scene.studied_task(), true); }},
      {"Code", "Comment or uncomment", "Ctrl+/", {GLFW_KEY_SLASH, kCtrl}, [](Ui& ui) { buffer_of(ui).toggle_comment(); }},
      {"Code", "Duplicate the lines", "Ctrl+D", {GLFW_KEY_D, kCtrl}, [](Ui& ui) { buffer_of(ui).duplicate_lines(); }},
      {"Code", "Move the lines up", "Alt+Up", {GLFW_KEY_UP, kAlt}, [](Ui& ui) { buffer_of(ui).move_lines(true); }},
      {"Code", "Move the lines down", "Alt+Down", {GLFW_KEY_DOWN, kAlt}, [](Ui& ui) { buffer_of(ui).move_lines(false); }},
      {"File", "Run the kernel", "Alt+Enter", {GLFW_KEY_ENTER, kAlt}, [](Ui& ui) { answer_request(ui, Request::kRun); }},
      {"File", "Save the kernel", "Ctrl+S", {GLFW_KEY_S, kCtrl}, [](Ui& ui) { answer_request(ui, Request::kSave); }}};
  // clang-format on
  return kActions;
}

void answer_in_editor(Ui& ui, const KeyPress& press) {
  KernelEditor& editor = ui.editor;
  TextBuffer& buffer = buffer_of(ui);
  const bool was_completing = editor.completion.is_open(buffer);
  if (answer_in_completion(editor.completion, buffer, press)) return;
  if (const Action* action = action_for(press)) return perform(ui, *action);
  if (press.key == GLFW_KEY_ESCAPE) {
    editor.has_focus = editor.search.is_open;
    return editor.search.close();
  }
  if (!edit_by_key(buffer, press)) return answer_key(ui, press);
  if (was_completing && press.key == GLFW_KEY_BACKSPACE)
    editor.completion.update(buffer, *ui.scene.studied_task(), false);
}

void answer_in_search(Ui& ui, const KeyPress& press) {
  const Action* action = action_for(press);
  if (press.key == GLFW_KEY_ESCAPE) {
    ui.editor.search.close();
    ui.editor.has_focus = true;
  } else if (action != nullptr &&
             (action->menu == std::string_view("Search") || action->menu == std::string_view("File"))) {
    perform(ui, *action);
  } else if ((press.key >= GLFW_KEY_F1 && press.key <= GLFW_KEY_F12) ||
             (is_enter(press) && press.mods == kCtrl)) {
    answer_key(ui, press);
  }
}

void draw_editor_menu(Ui& ui) {
  if (!ImGui::BeginPopup(kEditorMenu)) return;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(20), px(6)});
  std::string_view group = editor_actions()[0].menu;
  for (const Action& action : editor_actions()) {
    if (std::exchange(group, action.menu) != action.menu) ImGui::Separator();
    if (ImGui::MenuItem(action.name, action.shortcut)) perform(ui, action);
  }
  ImGui::PopStyleVar();
  ImGui::EndPopup();
}

}  // namespace pixelrace
