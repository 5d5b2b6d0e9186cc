#include "app/ui/shell/viewer.hpp"

#include <GLFW/glfw3.h>
#include <glad/gl.h>

#include <utility>
#include "app/figures/lab/panel.hpp"
#include "app/ui/shell/actions.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

fs::path read_preferences(Workbench& bench) {
  const fs::path file = preferences_file();
  return bench.notices.attempt([&] { bench.preferences = load_preferences(file); }) ? file : "";
}

// Starts afresh after a far slower frame, or one that uploaded a cloud would depress the rate for long.
double smoothed(double mean_seconds, double seconds) {
  return mean_seconds == 0 || mean_seconds > 4 * seconds ? seconds : std::lerp(mean_seconds, seconds, 0.2);
}

}  // namespace

Viewer::Viewer(const Invocation& invocation)
    : preferences_file_(read_preferences(bench_)),
      saved_preferences_(bench_.preferences),
      window_(bench_.preferences.window, true),
      stage_(invocation.backend, invocation.display) {
  if (invocation.lesson) bench_.start_lesson(*invocation.lesson, invocation.step);
  bench_.start(invocation.scene, invocation.inputs);
  ui_.presenting = invocation.presenter;
  if (invocation.lesson || invocation.scene.lab != Lab()) ui_.tab = Tab::kRace;
}

Viewer::Layout Viewer::lay_out() const {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float top = ui_.presenting ? 0 : ImGui::GetFrameHeight(), bottom = screen.y - px(26);
  const float left = ui_.shows_panel ? std::min(px(350), std::round(screen.x * 0.55F)) : 0;
  const bool has_lab = bench_.scene.is_cloud() && bench_.scene.lab.panel != LabPanel::kNone;
  const float right = screen.x - (has_lab ? std::min(px(470), std::round((screen.x - left) * 0.7F)) : 0);
  const float floor = bottom - std::round(lesson_bar_height(ui_, screen.x - left));
  return {.side = {{0, top}, {left, bottom}},
          .image = {{left, top}, {right, floor}},
          .lab = {{right, top}, {screen.x, floor}},
          .lesson = {{left, floor}, {screen.x, bottom}},
          .status = {{0, bottom}, screen}};
}

void Viewer::answer(const Input& input) {
  if (!input.dropped.empty()) bench_.open(input.dropped);
  const bool in_dialog = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  for (const KeyPress& press : input.presses) {
    if (!in_dialog) {
      if (!ImGui::GetIO().WantTextInput || (press.key >= GLFW_KEY_F1 && press.key <= GLFW_KEY_F12))
        answer_key(ui_, press);
    } else if (press.key == GLFW_KEY_ESCAPE || press.key == GLFW_KEY_F1) {
      ui_.shows_keys = false;
      ui_.file_dialog.close();
      ui_.export_dialog.close();
      ImGui::SetWindowFocus(nullptr);  // closes menus and lists
    }
  }
  if (std::exchange(was_presenting_, ui_.presenting) == ui_.presenting) return;
  window_.set_full_screen(ui_.presenting);
  ui_.shows_panel = !ui_.presenting && showed_panel_;
}

void Viewer::advance_time() {
  const double now = glfwGetTime();
  // The scrubber holds time still while it is in use.
  const bool held = ImGui::IsAnyItemActive() && !image_.is_held();
  const bool runs = bench_.scene.is_animated() && bench_.playing && !held;
  if (runs && last_time_ > 0) bench_.scene.time += now - last_time_;
  last_time_ = runs ? now : 0;
}

void Viewer::update_title() {
  const std::vector<std::string>& inputs = bench_.loaded().source.inputs;
  if (!bench_.scene.is_cloud() || inputs.empty()) return window_.set_title("Pixelrace");
  window_.set_title(Label("{}{} - Pixelrace", file_name(inputs[0]), inputs.size() > 1 ? " and more" : ""));
}

void Viewer::draw_panels(const Layout& layout) {
  if (!ui_.presenting) draw_menu_bar(ui_);
  if (ui_.shows_panel) draw_side_panel(ui_, layout.side);
  if (layout.lab.size().x > 0) {
    const bool was_inspecting = bench_.scene.lab.panel == LabPanel::kInspector;
    draw_lab_panel({bench_.scene, stage_.lab, stage_.frame(), true}, layout.lab);
    if (was_inspecting && bench_.scene.lab.panel != LabPanel::kInspector) bench_.frozen = false;
  }
  draw_lesson_bar(ui_, layout.lesson);
  ui_.file_dialog.draw(ui_);
  ui_.export_dialog.draw(ui_);
  draw_key_list(ui_);
}

bool Viewer::frame() {
  const double start = glfwGetTime();
  bench_.update();
  ui_.saves.update();
  if (window_.is_hidden()) return false;
  const Size pixels = window_.framebuffer();
  // A presenter's text is sized by the screen, so that a lesson looks the same on any projector.
  const float presenter_scale = std::max(
      std::round(static_cast<float>(pixels.height) / window_.density() / window_.desktop_scale() / 75) / 8,
      1.0F);
  const Input& input = gui_.begin_frame(static_cast<float>(bench_.preferences.text_scale) *
                                        (ui_.presenting ? presenter_scale : 1));
  pointer_rests();
  if (!ui_.presenting) showed_panel_ = ui_.shows_panel;
  answer(input);
  draw_panels(lay_out());

  // Laid out again, since a panel may just have opened another.
  const Layout layout = lay_out();
  image_.interact(ui_, layout.image, input);
  advance_time();
  const auto to_pixels = [&](float length) {
    return std::max(static_cast<int>(length * window_.density()), 1);
  };
  const Size room{to_pixels(layout.image.size().x), to_pixels(layout.image.size().y)};
  if (bench_.scene.size_or({}) == room) bench_.scene.size = {};
  const bool settled = !ImGui::IsAnyMouseDown() && !image_.is_busy() && ImGui::GetIO().MouseWheel == 0;
  const bool drew = stage_.update(bench_, room, settled);
  if (settled) bench_.commit();
  image_.decorate(ui_, layout.image);
  draw_status_bar(ui_, layout.status, frame_seconds_ > 0 ? 1 / frame_seconds_ : 0);
  draw_notices(bench_.notices, layout.image);
  update_title();

  const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(palette::kBackdrop);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  image_.present(ui_);
  gui_.draw();
  ui_.export_dialog.take_window(ui_, window_);
  glfwSwapBuffers(window_.handle());
  if (drew) frame_seconds_ = smoothed(frame_seconds_, glfwGetTime() - start);
  return drew;
}

bool Viewer::is_busy() {
  return stage_.is_live() || image_.is_busy() || ui_.export_dialog.awaits_window() ||
         (bench_.scene.is_animated() && bench_.playing);
}

void Viewer::run() {
  // After an event Dear ImGui takes a few frames to settle, and tooltips appear a moment later.
  constexpr int kFramesToSettle = 3;
  int frames_owed = kFramesToSettle;
  bool owes_tooltips = true;
  while (glfwWindowShouldClose(window_.handle()) == GLFW_FALSE && !ui_.quits) {
    const bool has_jobs = bench_.loading() != nullptr || ui_.saves.progress() != nullptr;
    const bool notices_expire = bench_.notices.expire();
    const bool at_once = !window_.is_hidden() && (frames_owed > 0 || is_busy());
    const bool had_event = gui_.wait(at_once                           ? 0
                                     : has_jobs                        ? 0.03
                                     : owes_tooltips || notices_expire ? 0.4
                                                                       : INFINITY);
    if (!at_once) frames_owed = kFramesToSettle;
    owes_tooltips = had_event || (owes_tooltips && at_once);
    frames_owed = frame() || had_event ? kFramesToSettle : frames_owed - 1;
    if (has_jobs)
      frames_owed = bench_.loading() != nullptr || ui_.saves.progress() != nullptr ? 0 : kFramesToSettle;
  }
  bench_.preferences.window = window_.remembered_size();
  if (!preferences_file_.empty() && bench_.preferences != saved_preferences_) {
    bench_.notices.attempt([&] { save_preferences(bench_.preferences, preferences_file_); });
  }
  if (bench_.start_failed()) throw Error("the files on the command line did not open");
}

}  // namespace pixelrace
