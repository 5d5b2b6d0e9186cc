#include "app/ui/shell/actions.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "app/ui/context/tools.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

bool can_draw(const Ui& ui) { return ui.can_draw(); }
bool may_toggle(const Ui& ui) { return ui.scene.is_cloud() && ui.bench.level() == nullptr; }
bool is_program(const Ui& ui) { return ui.scene.is_program(); }
bool has_kernel(const Ui& ui) { return ui.scene.is_cloud() || ui.scene.draws_task() || is_program(ui); }
bool may_edit(const Ui& ui) {
  const Level* level = ui.bench.level();
  return level != nullptr ? level->kind != Level::Kind::kBreak
                          : has_kernel(ui) || built_in_assignment(ui.scene.name()) != nullptr;
}
bool has_cloud(const Ui& ui) { return ui.has_cloud(); }
bool has_profile(const Ui& ui) { return ui.has_cloud() && ui.scene.profile.line.given; }
bool has_layers(const Ui& ui) {
  return ui.has_cloud() && !ui.scene.source.inputs.empty() && ui.scene.source.depth.empty() &&
         !ui.bench.has_cloud_in_each_frame();
}
bool has_frames(const Ui& ui) { return ui.bench.frame_count() > 0 && ui.bench.lesson() == nullptr; }
bool is_stepping(const Ui& ui) { return ui.scene.panel() == LabPanel::kStepper; }
bool has_lesson(const Ui& ui) { return ui.bench.lesson() != nullptr; }

void scale_text(Ui& ui, double change) {
  double& scale = ui.bench.preferences.text_scale;
  scale = std::clamp(scale + change, 0.75, 2.5);
}

/// A second use goes back to the test that the first one left.
void toggle_depth_test(Ui& ui) {
  const DepthTest from = ui.scene.depth_test;
  const bool goes_back = ui.toggled && ui.toggled->second == from &&
                         (ui.toggled->first != kOwnTest || racing_side(ui.scene) == kOwnTest);
  const DepthTest to = goes_back ? ui.toggled->first : opposite_test(ui.scene);
  choose_depth_test(ui.scene, to);
  ui.toggled = {from, to};
}

/// While the stepper is on show, a digit steps the thread in that row.
bool steps_a_thread(Ui& ui, const KeyPress& press) {
  if (ui.scene.panel() != LabPanel::kStepper || press.mods != 0 || press.key < GLFW_KEY_0 ||
      press.key > GLFW_KEY_9)
    return false;
  const std::optional<Steps>& steps = ui.stage.lab.steps;
  const auto row = static_cast<size_t>(press.key - GLFW_KEY_0);
  if (steps && row < steps->trace.threads.size() && steps->trace.threads[row].can_step)
    ui.editor.stepping.make({steps->trace.threads[row].thread});
  return true;
}

template <KernelEditor::Request kRequest>
void ask_of_editor(Ui& ui) {
  show_editor(ui);
  answer_request(ui, kRequest);
}

void copy_command_line(Ui& ui) {
  ImGui::SetClipboardText(command_line_for(ui.pinned_scene()).c_str());
  ui.bench.notices.info("Copied the command that draws this picture");
}

void show_race_lab(Ui& ui) {
  ui.tab = Tab::kRace;
  ui.shows_panel = true;
}

template <HelpPage kPage>
void show_help(Ui& ui) {
  ui.help_page = kPage;
  ui.dialog = Dialog::kHelp;
}

void pause_or_freeze(Ui& ui) {
  if (is_stepping(ui)) return ui.editor.stepping.play_or_pause();
  if (has_frames(ui) && !ui.scene.races() && !ui.bench.frozen) return play_frames(ui);
  bool& flag = ui.scene.is_cloud() ? ui.bench.frozen : ui.bench.playing;
  flag = !flag;
}

/// A second request to quit no longer waits for the saves or for an answer.
void quit(Ui& ui) {
  ui.quits_anyway = ui.unkept_work.has_value();
  if (std::exchange(ui.quits, true)) ui.saves.stop_work();
}

/// Ends the innermost thing that is going on.
void step_back(Ui& ui) {
  if (ui.tool != Tool::kNone) {
    end_tool(ui);
  } else if (ui.bench.loading() != nullptr) {
    ui.bench.loading()->cancel();
  } else if (Progress* drawing = ui.stage.slow_frame()) {
    drawing->cancel();
  } else if (!ui.bench.notices.list().empty()) {
    ui.bench.notices.clear();
  } else if (is_program(ui) && is_stepping(ui)) {
    ui.scene.lab.panel = LabPanel::kSource;
  } else {
    ui.presenting = false;
  }
}

/// Maps an alternative key to the one that the list of actions has.
KeyPress usual_form(KeyPress press) {
  if (press.key == GLFW_KEY_PAGE_DOWN) press.key = GLFW_KEY_RIGHT;
  if (press.key == GLFW_KEY_PAGE_UP) press.key = GLFW_KEY_LEFT;
  if (press.key == GLFW_KEY_KP_ENTER) press.key = GLFW_KEY_ENTER;
  if (press.key == GLFW_KEY_F5) press.key = GLFW_KEY_F11;  // A clicker's start button sends F5.
  if (press.key == GLFW_KEY_Z && press.mods == (kCtrl | GLFW_MOD_SHIFT)) press.key = GLFW_KEY_Y;
  press.mods &= ~GLFW_MOD_SHIFT;
  return press;
}

}  // namespace

std::span<const Action> all_actions() {
  // clang-format off
  static const std::vector<Action> kActions{
      {"File", "Open…", "Ctrl+O", {GLFW_KEY_O, kCtrl}, [](Ui& ui) { ui.dialog = Dialog::kOpen; }},
      {"File", "Add layers…", nullptr, {}, [](Ui& ui) { ui.dialog = Dialog::kAddLayers; }, has_layers},
      {"File", "Take the layers as a sequence", nullptr, {}, [](Ui& ui) { ui.bench.change_frames({.grouping = Grouping::kSequence}); },
       [](const Ui& ui) { return has_layers(ui) && ui.scene.source.inputs.size() > 1; }},
      {"File", "Merge the frames", nullptr, {}, [](Ui& ui) { ui.bench.change_frames({.grouping = Grouping::kMerged}); },
       [](const Ui& ui) { return ui.bench.has_cloud_in_each_frame(); }},
      {"File", "Save scene…", "Ctrl+S", {GLFW_KEY_S, kCtrl}, [](Ui& ui) { ui.dialog = Dialog::kSaveScene; },
       [](const Ui& ui) { return ui.can_draw() || is_program(ui); }},
      {"File", "Save PNG", "F12", {GLFW_KEY_F12}, save_picture, [](const Ui& ui) { return ui.has_a_picture(); }},
      {"File", "Export…", "Ctrl+E", {GLFW_KEY_E, kCtrl}, [](Ui& ui) { ui.dialog = Dialog::kExport; }, can_draw},
      {"File", "Quit", "Ctrl+Q", {GLFW_KEY_Q, kCtrl}, quit},
      {"Edit", "Undo", "Ctrl+Z", {GLFW_KEY_Z, kCtrl, true}, [](Ui& ui) { ui.bench.undo(); },
       [](const Ui& ui) { return ui.bench.can_undo(); }},
      {"Edit", "Redo", "Ctrl+Y", {GLFW_KEY_Y, kCtrl, true}, [](Ui& ui) { ui.bench.redo(); },
       [](const Ui& ui) { return ui.bench.can_redo(); }},
      {"Edit", "Copy as command line", "Ctrl+C", {GLFW_KEY_C, kCtrl}, copy_command_line, can_draw},
      {"View", "Line", "1", {GLFW_KEY_1}, [](Ui& ui) { ui.bench.switch_to(SceneKind::kLine); }},
      {"View", "Ripple", "2", {GLFW_KEY_2}, [](Ui& ui) { ui.bench.switch_to(SceneKind::kRipple); }},
      {"View", "Point cloud", "3", {GLFW_KEY_3}, [](Ui& ui) { ui.bench.switch_to(SceneKind::kCloud); }},
      {"View", "Course", "4", {GLFW_KEY_4}, [](Ui& ui) { ui.bench.resume_course(); }},
      {"View", "Frame the cloud", "F", {GLFW_KEY_F}, frame_the_cloud, has_cloud},
      {"View", "Measure", "M", {GLFW_KEY_M}, toggle_measuring, has_cloud},
      {"View", "Draw a profile", "P", {GLFW_KEY_P}, toggle_drawing_profile, has_cloud},
      {"View", "Step the profile forward", "Up", {GLFW_KEY_UP, 0, true}, [](Ui& ui) { step_profile(ui, 1); }, has_profile},
      {"View", "Step the profile back", "Down", {GLFW_KEY_DOWN, 0, true}, [](Ui& ui) { step_profile(ui, -1); }, has_profile},
      {"View", "Next frame", "Right", {GLFW_KEY_RIGHT, 0, true}, [](Ui& ui) { show_frame(ui, ui.bench.wanted_frame() + 1); }, has_frames},
      {"View", "Previous frame", "Left", {GLFW_KEY_LEFT, 0, true}, [](Ui& ui) { show_frame(ui, ui.bench.wanted_frame() - 1); }, has_frames},
      {"View", "Freeze, pause or play", "Space", {GLFW_KEY_SPACE}, pause_or_freeze},
      {"View", "Hide or show the side panel", "H", {GLFW_KEY_H}, [](Ui& ui) { ui.shows_panel = !ui.shows_panel; }},
      {"View", "Larger text", "Ctrl+=", {GLFW_KEY_EQUAL, kCtrl}, [](Ui& ui) { scale_text(ui, 0.125); }},
      {"View", "Smaller text", "Ctrl+-", {GLFW_KEY_MINUS, kCtrl}, [](Ui& ui) { scale_text(ui, -0.125); }},
      {"Kernel", "Edit the kernel", "K", {GLFW_KEY_K}, edit_kernel, may_edit},
      {"Kernel", "Run the kernel or the program", "Ctrl+Enter", {GLFW_KEY_ENTER, kCtrl}, ask_of_editor<KernelEditor::Request::kRun>, may_edit},
      {"Kernel", "Check the kernel", "Ctrl+K", {GLFW_KEY_K, kCtrl}, ask_of_editor<KernelEditor::Request::kCheck>,
       [](const Ui& ui) { return may_edit(ui) && !is_program(ui); }},
      {"Kernel", "Save the kernel as…", "F2", {GLFW_KEY_F2}, [](Ui& ui) { ui.dialog = Dialog::kSaveKernel; }, has_kernel},
      {"Kernel", "The stepper's next move", "N", {GLFW_KEY_N, 0, true}, [](Ui& ui) { ui.editor.stepping.next(); }, is_stepping},
      {"Kernel", "Take that move back", "B", {GLFW_KEY_B, 0, true}, [](Ui& ui) { ui.editor.stepping.back(); }, is_stepping},
      {"Kernel", "The program's next moment", "Right", {GLFW_KEY_RIGHT, 0, true}, [](Ui& ui) { ui.editor.program.browser.step(1); }, is_program},
      {"Kernel", "The moment before", "Left", {GLFW_KEY_LEFT, 0, true}, [](Ui& ui) { ui.editor.program.browser.step(-1); }, is_program},
      {"Teach", "Naive or atomic", "T", {GLFW_KEY_T}, toggle_depth_test, may_toggle},
      {"Teach", "The race lab", "R", {GLFW_KEY_R}, show_race_lab, may_toggle},
      {"Teach", "Start or resume the lesson", "L", {GLFW_KEY_L}, resume_lesson},
      {"Teach", "The built-in lesson, from its start", nullptr, {}, [](Ui& ui) { ui.bench.start_lesson(built_in_lesson()); }},
      {"Teach", "The built-in course", nullptr, {}, [](Ui& ui) { ui.bench.start_course(built_in_course()); }},
      {"Teach", "Show or hide the answer", "Enter", {GLFW_KEY_ENTER}, [](Ui& ui) { ui.bench.shows_answer = !ui.bench.shows_answer; }, has_lesson},
      {"Teach", "Next step", "Right, Page Down", {GLFW_KEY_RIGHT}, [](Ui& ui) { ui.bench.go_to_step(ui.bench.step() + 1); }, has_lesson},
      {"Teach", "Previous step", "Left, Page Up", {GLFW_KEY_LEFT}, [](Ui& ui) { ui.bench.go_to_step(ui.bench.step() - 1); }, has_lesson},
      {"Teach", "Presenter mode", "F11", {GLFW_KEY_F11}, [](Ui& ui) { ui.presenting = !ui.presenting; }},
      {"Teach", "Present on the next screen", "F10", {GLFW_KEY_F10}, [](Ui& ui) { ui.wants_next_screen = true; },
       [](const Ui& ui) { return ui.presenting; }},
      {"Help", "CUDA on one page", nullptr, {}, show_help<HelpPage::kCuda>},
      {"Help", "Glossary", nullptr, {}, show_help<HelpPage::kGlossary>},
      {"Help", "Keys and mouse", "F1", {GLFW_KEY_F1}, show_help<HelpPage::kKeys>},
      {nullptr, "Cancel, dismiss or leave", "Esc", {GLFW_KEY_ESCAPE}, step_back}};
  // clang-format on
  return kActions;
}

void perform(Ui& ui, const Action& action) {
  if (action.is_enabled(ui)) ui.bench.notices.attempt([&] { action.run(ui); });
}

void answer_key(Ui& ui, KeyPress press) {
  if (steps_a_thread(ui, press)) return;
  press = usual_form(press);
  for (const Action& action : all_actions()) {
    const bool matches = action.shortcut != nullptr && action.press.key == press.key &&
                         action.press.mods == press.mods && (action.press.repeat || !press.repeat);
    if (matches) perform(ui, action);
  }
}

}  // namespace pixelrace
