#include "app/ui/shell/actions.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

constexpr int kCtrl = GLFW_MOD_CONTROL;

bool has_picture(const Ui& ui) { return ui.stage.shows(ui.scene); }
bool has_cloud(const Ui& ui) { return ui.has_cloud(); }
bool has_lesson(const Ui& ui) { return ui.bench.lesson().has_value(); }

void scale_text(Ui& ui, double change) {
  double& scale = ui.bench.preferences.text_scale;
  scale = std::clamp(scale + change, 0.75, 2.5);
}

void toggle_depth_test(Ui& ui) { choose_depth_test(ui.scene, opposite_of(ui.scene.depth_test)); }

void copy_command_line(Ui& ui) {
  ImGui::SetClipboardText(command_line_for(ui.pinned_scene()).c_str());
  ui.bench.notices.info("Copied the command that draws this picture");
}

void pause_or_freeze(Ui& ui) {
  bool& flag = ui.scene.is_cloud() ? ui.bench.frozen : ui.bench.playing;
  flag = !flag;
}

/// Ends the innermost thing that is going on.
void step_back(Ui& ui) {
  if (ui.measuring) {
    toggle_measuring(ui);
  } else if (ui.bench.loading() != nullptr) {
    ui.bench.loading()->cancel();
  } else if (!ui.bench.notices.list().empty()) {
    ui.bench.notices.clear();
  } else {
    ui.presenting = false;
  }
}

/// The keys that mean the same as one in the list.
KeyPress usual_form(KeyPress press) {
  if (press.key == GLFW_KEY_PAGE_DOWN) press.key = GLFW_KEY_RIGHT;
  if (press.key == GLFW_KEY_PAGE_UP) press.key = GLFW_KEY_LEFT;
  if (press.key == GLFW_KEY_F5) press.key = GLFW_KEY_F11;  // what a clicker's start button sends
  if (press.key == GLFW_KEY_Z && press.mods == (kCtrl | GLFW_MOD_SHIFT)) press.key = GLFW_KEY_Y;
  press.mods &= ~GLFW_MOD_SHIFT;
  return press;
}

}  // namespace

std::span<const Action> all_actions() {
  // clang-format off
  static const std::vector<Action> kActions{
      {"File", "Open…", "Ctrl+O", {GLFW_KEY_O, kCtrl}, [](Ui& ui) { ui.file_dialog.start(FileDialog::Purpose::kOpen); }},
      {"File", "Save scene…", "Ctrl+S", {GLFW_KEY_S, kCtrl},
       [](Ui& ui) { ui.file_dialog.start(FileDialog::Purpose::kSaveScene); }, has_picture},
      {"File", "Save PNG", "F12", {GLFW_KEY_F12}, save_picture, has_picture},
      {"File", "Export…", "Ctrl+E", {GLFW_KEY_E, kCtrl}, start_export, has_picture},
      {"File", "Quit", "Ctrl+Q", {GLFW_KEY_Q, kCtrl}, [](Ui& ui) { ui.quits = true; }},
      {"Edit", "Undo", "Ctrl+Z", {GLFW_KEY_Z, kCtrl, true}, [](Ui& ui) { ui.bench.undo(); },
       [](const Ui& ui) { return ui.bench.can_undo(); }},
      {"Edit", "Redo", "Ctrl+Y", {GLFW_KEY_Y, kCtrl, true}, [](Ui& ui) { ui.bench.redo(); },
       [](const Ui& ui) { return ui.bench.can_redo(); }},
      {"Edit", "Copy as command line", "Ctrl+C", {GLFW_KEY_C, kCtrl}, copy_command_line, has_picture},
      {"View", "Line", "1", {GLFW_KEY_1}, [](Ui& ui) { ui.bench.switch_to(SceneKind::kLine); }},
      {"View", "Ripple", "2", {GLFW_KEY_2}, [](Ui& ui) { ui.bench.switch_to(SceneKind::kRipple); }},
      {"View", "Point cloud", "3", {GLFW_KEY_3}, [](Ui& ui) { ui.bench.switch_to(SceneKind::kCloud); }},
      {"View", "Frame the cloud", "F", {GLFW_KEY_F}, frame_the_cloud, has_cloud},
      {"View", "Measure", "M", {GLFW_KEY_M}, toggle_measuring, has_cloud},
      {"View", "Freeze or pause", "Space", {GLFW_KEY_SPACE}, pause_or_freeze},
      {"View", "Hide or show the side panel", "H", {GLFW_KEY_H}, [](Ui& ui) { ui.shows_panel = !ui.shows_panel; }},
      {"View", "Larger text", "Ctrl+=", {GLFW_KEY_EQUAL, kCtrl}, [](Ui& ui) { scale_text(ui, 0.125); }},
      {"View", "Smaller text", "Ctrl+-", {GLFW_KEY_MINUS, kCtrl}, [](Ui& ui) { scale_text(ui, -0.125); }},
      {"Teach", "Naive or atomic", "T", {GLFW_KEY_T}, toggle_depth_test, has_cloud},
      {"Teach", "Start the lesson", "L", {GLFW_KEY_L}, start_built_in_lesson},
      {"Teach", "Next step", "Right, Page Down", {GLFW_KEY_RIGHT}, [](Ui& ui) { ui.bench.go_to_step(ui.bench.step() + 1); }, has_lesson},
      {"Teach", "Previous step", "Left, Page Up", {GLFW_KEY_LEFT}, [](Ui& ui) { ui.bench.go_to_step(ui.bench.step() - 1); }, has_lesson},
      {"Teach", "Presenter mode", "F11", {GLFW_KEY_F11}, [](Ui& ui) { ui.presenting = !ui.presenting; }},
      {"Help", "Keys and mouse", "F1", {GLFW_KEY_F1}, [](Ui& ui) { ui.shows_keys = true; }},
      {nullptr, "Cancel, dismiss or leave", "Esc", {GLFW_KEY_ESCAPE}, step_back}};
  // clang-format on
  return kActions;
}

void answer_key(Ui& ui, KeyPress press) {
  press = usual_form(press);
  for (const Action& action : all_actions()) {
    const bool matches = action.press.key == press.key && action.press.mods == press.mods &&
                         (action.press.repeat || !press.repeat);
    if (matches && action.is_enabled(ui)) action.run(ui);
  }
}

void save_picture(Ui& ui) {
  ui.bench.notices.attempt([&] { ui.saves.save(ui.stage.take_shot(), fresh_file_name(".png")); });
}

void start_export(Ui& ui) { ui.export_dialog.start(ui.stage.frame().size); }

void frame_the_cloud(Ui& ui) {
  ui.scene.camera.ortho_zoom = ui.scene.presentation.magnify = 1;
  move_camera(ui, [&](Camera& camera) {
    frame_cloud(camera, *ui.stage.model(), ui.scene.camera, ui.stage.frame().size);
  });
}

void toggle_measuring(Ui& ui) {
  ui.measuring = !ui.measuring;
  ui.scene.presentation.measure_from = ui.scene.presentation.measure_to = {};
}

void start_built_in_lesson(Ui& ui) {
  ui.bench.start_lesson(built_in_lesson());
  ui.tab = Tab::kRace;
}

}  // namespace pixelrace
