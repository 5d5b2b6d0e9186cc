#include "app/ui/shell/viewer.hpp"

#include <GLFW/glfw3.h>
#include <glad/gl.h>

#include <utility>
#include "app/figures/lab/panel.hpp"
#include "app/figures/slide.hpp"
#include "app/state/cache/settings.hpp"
#include "app/ui/context/tools.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/shell/actions.hpp"
#include "app/ui/shell/bars.hpp"
#include "app/ui/viewport/failing_case_view.hpp"
#include "cuda/os/termination.hpp"

namespace pixelrace {
namespace {

// Starts afresh after a far slower frame, or one that uploaded a cloud would depress the rate for long.
double smoothed(double mean_seconds, double seconds) {
  return mean_seconds == 0 || mean_seconds > 4 * seconds ? seconds : std::lerp(mean_seconds, seconds, 0.2);
}

}  // namespace

Viewer::Viewer(const Startup& startup)
    : stage_(bench_, startup.backend, startup.display), editor_(bench_, stage_.lab, glfwPostEmptyEvent) {
  bench_.notices.attempt([&] { bench_.resources.cache = users_cache(); });
  bench_.resources.cache.is_on = bench_.resources.cache.is_on && startup.uses_cache;
  bench_.student_store.set_folder(config_folder());
  if (startup.inputs.empty() && !startup.lesson && (startup.course || startup.scene.kernel.text.empty())) {
    for (const std::string& file : preferences_.left_unsaved()) {
      const Label news("The {} that was left unsaved last time was kept.",
                       file.ends_with(".cu") ? "kernel" : "scene");
      bench_.notices.post(Notice::Kind::kInfo, news.c_str(), Notice::Offer::kReopen, file);
    }
  }
  if (startup.inputs_are_temporary) bench_.temporary_files = startup.scene.source.inputs;
  if (startup.lesson) bench_.start_lesson(*startup.lesson, startup.step);
  if (startup.course) bench_.start_course(*startup.course, startup.level);
  if (startup.run) editor_.program.start(*startup.run);
  if (!startup.run && (!startup.course || startup.level))
    bench_.start(startup.scene, startup.inputs, startup.mismatch);
  for (const std::string& warning : startup.warnings) bench_.notices.warn(warning);
  bench_.playing = bench_.playing || startup.course;
  ui_.invites = startup.inputs.empty() && !startup.run && startup.scene == Scene() &&
                !bench_.student_store.declined_invitation() &&
                bench_.student_store.first_open_level(built_in_course()).has_value();
  ui_.presenting = startup.presenter;
  if (startup.lesson || startup.scene.lab != Lab()) ui_.tab = Tab::kRace;
}

Viewer::Layout Viewer::lay_out() const {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float left =
      ui_.shows_panel
          ? std::min(
                px((bench_.level() != nullptr || bench_.scene.is_program() ? 330.0F : 350.0F) * tool_zoom()),
                std::round(screen.x * 0.55F))
          : 0;
  if (ui_.presenting) {
    const SlideLayout slide = lay_out_slide({{left, 0}, screen}, bench_.scene, bench_.lesson() != nullptr);
    return {.side = {{0, 0}, {left, screen.y}},
            .picture = {slide.image, slide.image, {}, slide.caption},
            .lab = slide.panel,
            .lesson = slide.words};
  }
  const float top = ImGui::GetFrameHeight(), bottom = screen.y - px(26);
  const bool has_lab = bench_.scene.panel() != LabPanel::kNone;
  // The panel gets what a task's picture can spare, up to the width of a line of 90 letters.
  const int chosen = bench_.preferences.panel_width;
  const float wanted = chosen > 0                  ? px(static_cast<float>(chosen))
                       : bench_.scene.is_program() ? std::min(0.45F * (screen.x - left), px(700))
                                                   : clamped(screen.x - left - px(466), px(470), px(700));
  const float most = std::round(std::max(screen.x - left - px(300), (screen.x - left) * 0.6F));
  const float right = screen.x - (has_lab ? std::min(wanted, most) : 0);
  const float floor = bottom - std::round(lesson_bar_height(ui_, screen.x - left));
  const Area all{{left, top}, {right, floor - (steps_in_the_picture() ? 0 : sequence_bar_height(ui_))}};
  const LevelSlots slots = bench_.level() != nullptr ? lay_out_level(bench_.scene, all) : LevelSlots{all};
  return {.side = {{0, top}, {left, bottom}},
          .picture = {all, slots.yours, slots.target},
          .divider = {{right, top}, {has_lab && !steps_in_the_picture() ? right + px(8) : right, floor}},
          .lab = {{steps_in_the_picture() ? left : right, top}, {screen.x, floor}},
          .lesson = {{left, floor}, {screen.x, bottom}},
          .sequence = {{left, all.max.y}, {right, floor}},
          .status = {{0, bottom}, screen}};
}

void Viewer::answer(const Input& input) {
  if (!input.dropped.empty()) bench_.open(input.dropped);
  const bool in_dialog = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  const bool edits = editor_.takes_keys() && !in_dialog && !ImGui::GetIO().WantTextInput;
  const bool searches = editor_.search.has_focus && !in_dialog;
  if (edits || searches) ImGui::GetIO().WantTextInput = true;
  if (edits && !input.typed.empty()) bench_.notices.attempt([&] { editor_.type(input.typed); });
  for (const KeyPress& press : input.presses) {
    if (press.key == GLFW_KEY_Q && press.mods == GLFW_MOD_CONTROL) {
      answer_key(ui_, press);
    } else if (edits) {
      bench_.notices.attempt([&] { answer_in_editor(ui_, press); });
    } else if (searches) {
      answer_in_search(ui_, press);
    } else if (!in_dialog) {
      if (!ImGui::GetIO().WantTextInput || (press.key >= GLFW_KEY_F1 && press.key <= GLFW_KEY_F12))
        answer_key(ui_, press);
    } else if (press.key == GLFW_KEY_ESCAPE || press.key == GLFW_KEY_F1) {
      ui_.dialog = Dialog::kNone;
      ui_.quits = false;
      ImGui::SetWindowFocus(nullptr);  // closes menus and lists
    }
  }
  if (std::exchange(ui_.wants_next_screen, false)) window_.move_to_next_screen();
  if (std::exchange(was_presenting_, ui_.presenting) == ui_.presenting) return;
  window_.set_full_screen(ui_.presenting);
  ui_.shows_panel = !ui_.presenting && showed_panel_;
}

void Viewer::advance_time() {
  const double now = glfwGetTime();
  // The scrubber holds time still while it is in use.
  const bool held = ImGui::IsAnyItemActive() && !image_.is_held();
  const bool runs = bench_.scene.is_animated() && bench_.playing && !held && shows_image();
  if (runs && last_time_ > 0) bench_.scene.time += now - last_time_;
  last_time_ = runs ? now : 0;
}

void Viewer::follow_source() {
  const std::vector<std::string>& inputs = bench_.scene.source.inputs;
  if (ui_.tool == Tool::kProfile && bench_.scene.profile.cuts()) end_tool(ui_);  // by undo, or a viewpoint
  if (inputs == followed_inputs_) return;
  const bool shares_a_layer = std::ranges::find_first_of(inputs, followed_inputs_) != inputs.end();
  followed_inputs_ = inputs;
  const bool is_another_frame =
      std::exchange(followed_sequence_, bench_.scene.sequence) == bench_.scene.sequence &&
      bench_.frame_count() > 0;
  if (shares_a_layer || is_another_frame) return;
  ui_.tool = Tool::kNone;
  ui_.profile_start.reset();
  ui_.before_profile.reset();
  ui_.profile_stretch = {};
  if (!inputs.empty() && bench_.scene.lab == Lab() && bench_.lesson() == nullptr)
    ui_.tab = bench_.scene.profile.line.given ? Tab::kTools
              : bench_.scene.shows_photo()    ? Tab::kCamera
                                              : Tab::kData;
}

void Viewer::update_title() {
  const std::vector<std::string>& inputs = bench_.loaded().source.inputs;
  if (bench_.scene.is_program() && !bench_.scene.kernel.name.empty())
    return window_.set_title(Label("{} - Pixelrace", bench_.scene.kernel.name));
  if (!bench_.scene.is_cloud() || inputs.empty()) return window_.set_title("Pixelrace");
  window_.set_title(Label("{}{} - Pixelrace", file_name(inputs[0]), inputs.size() > 1 ? " and more" : ""));
}

void Viewer::draw_panels(const Layout& layout) {
  if (!ui_.presenting) draw_menu_bar(ui_);
  if (const Zoomed zoomed(tool_zoom()); ui_.shows_panel) draw_side_panel(ui_, layout.side);
  if (!layout.lab.empty() && bench_.scene.panel() != LabPanel::kNone) {
    const bool was_inspecting = bench_.scene.lab.panel == LabPanel::kInspector;
    draw_lab_panel({bench_.scene, stage_.lab, stage_.frame(), true, &editor_, bench_.level(), ui_.presenting,
                    ui_.presenting ? 0 : layout.picture.all.max.x - layout.lab.min.x},
                   layout.lab);
    draw_divider(layout);
    bench_.notices.attempt([&] { answer_request(ui_, std::exchange(editor_.request, {})); });
    if (was_inspecting && bench_.scene.lab.panel != LabPanel::kInspector) bench_.frozen = false;
  }
  draw_editor_menu(ui_);
  draw_lesson_bar(ui_, layout.lesson);
  draw_sequence_bar(ui_, layout.sequence);
  draw_dialogs();
}

void Viewer::draw_divider(const Layout& layout) {
  const Area& strip = layout.divider;
  if (strip.empty()) return;
  // It lies in the panel's own margin.
  ImGui::Begin("lab");
  ImGui::PushClipRect(strip.min, strip.max, false);
  ImGui::SetCursorScreenPos({strip.min.x, strip.min.y + px(14)});
  ImGui::InvisibleButton("divider", strip.size() - ImVec2(0, px(40)));
  const bool is_in_hand = ImGui::IsItemHovered() || ImGui::IsItemActive();
  const ImVec2 half(px(15) / 10, px(is_in_hand ? 40 : 18));
  ImGui::GetWindowDrawList()->AddRectFilled(strip.centre() - half, strip.centre() + half,
                                            is_in_hand ? palette::kAccent : palette::kHovered, half.x);
  if (is_in_hand) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, px(2))) {
    const float width = (layout.lab.max.x - ImGui::GetMousePos().x + px(4)) / UiContext::current().scale();
    bench_.preferences.panel_width = std::max(static_cast<int>(width), 400);
  }
  if (is_in_hand && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) bench_.preferences.panel_width = 0;
  ImGui::PopClipRect();
  ImGui::End();
}

void Viewer::draw_dialogs() {
  const Zoomed zoomed(tool_zoom());
  if (ui_.quits) ui_.dialog = Dialog::kNone;
  if (std::exchange(open_dialog_, ui_.dialog) != ui_.dialog) {
    if (ui_.dialog == Dialog::kExport) export_dialog_.start(ui_);
    if (FileDialog::serves(ui_.dialog)) file_dialog_.start(ui_);
  }
  file_dialog_.draw(ui_);
  export_dialog_.draw(ui_);
  draw_help(ui_);
  draw_solution(ui_);
  draw_closing();
  open_dialog_ = ui_.dialog;
}

bool Viewer::frame() {
  try {
    return answer_and_draw();
  } catch (const std::exception& error) {
    recover(error);
    return false;
  }
}

void Viewer::recover(const std::exception& error) {
  bench_.notices.fail(error);
  gui_.reset_context();
  ui_.dialog = Dialog::kNone;
  // Whatever threw would throw again in the next frame, so it must go.
  if (bench_.return_to_drawn()) return;
  bench_.scene.lab.panel = LabPanel::kNone;
  ui_.tab = Tab::kCloud;
}

bool Viewer::answer_and_draw() {
  const double start = glfwGetTime();
  bench_.update();
  ui_.classes.update();
  follow_source();
  ui_.saves.update();
  if (!is_dragging_) preferences_.update();
  if (window_.is_hidden()) {
    editor_.keep_all();
    return false;
  }
  const Size pixels = window_.framebuffer();
  const float presenter_scale = std::max(
      std::round(8 * slide_scale(area_of(pixels).size()) / window_.density() / window_.desktop_scale()) / 8,
      0.75F);
  const Input& input = gui_.begin_frame(static_cast<float>(bench_.preferences.text_scale) *
                                        (ui_.presenting ? presenter_scale : 1));
  pointer_rests();
  if (!ui_.presenting) showed_panel_ = ui_.shows_panel;
  answer(input);
  bench_.revert_if_invalid();
  editor_.has_gpu = !stage_.abilities().simulates_races;
  editor_.update();
  draw_panels(lay_out());

  // Laid out again, since a panel may just have opened another.
  const Layout layout = lay_out();
  if (shows_image()) image_.interact(ui_, layout.picture, input);
  advance_time();
  const auto to_pixels = [&](float length) {
    return std::max(static_cast<int>(length * window_.density()), 1);
  };
  const Size room{to_pixels(layout.picture.image.size().x), to_pixels(layout.picture.image.size().y)};
  if (bench_.scene.size_or({}) == photo_size(bench_.scene, bench_.model()).value_or(room) &&
      bench_.scene.kind != SceneKind::kTask)
    bench_.forget_size();
  const bool settled =
      !ImGui::IsAnyMouseDown() && !(shows_image() && image_.is_busy()) && ImGui::GetIO().MouseWheel == 0;
  bench_.revert_if_invalid();
  bench_.wait_briefly_for_model();
  stage_.shows_count = offers_race_lab(ui_) || ui_.presenting || bench_.lesson() != nullptr;
  if (!stage_.is_drawing()) drawing_since_ = start;
  // Each waiting click takes a frame, so those frames are not drawn, or only a few of them.
  const bool hurried = gui_.is_behind() && stage_.shows(bench_.scene) && !export_dialog_.awaits_window();
  const bool drew = stage_.update(room, settled, hurried);
  if (settled) bench_.commit();
  is_dragging_ = ImGui::IsAnyMouseDown();
  if (shows_image()) image_.decorate(ui_, layout.picture);
  if (bench_.scene.is_program() && !steps_in_the_picture()) buffer_.draw(ui_, layout.picture.all);
  if (const FailingCase* failing = editor_.failing_case()) {
    const Zoomed zoomed(tool_zoom());
    draw_failing_case(ui_, *failing, {layout.picture.all.min, {layout.picture.all.max.x, layout.lab.max.y}});
  }
  if (!layout.status.empty())
    draw_status_bar(ui_, layout.status, frame_seconds_ > 0 ? 1 / frame_seconds_ : 0);
  {
    const Zoomed zoomed(tool_zoom());
    draw_invitation(ui_, layout.picture.all);
    draw_notices(ui_, layout.picture.all);
  }
  update_title();

  if (hurried && start - presented_at_ < 0.1) {
    Gui::skip();
  } else {
    present();
  }
  if (drew)
    frame_seconds_ = smoothed(frame_seconds_, glfwGetTime() - std::exchange(drawing_since_, glfwGetTime()));
  return drew;
}

void Viewer::present() {
  const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(palette::kBackdrop);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  if (shows_image()) image_.present(ui_);
  gui_.draw();
  export_dialog_.take_window(ui_, window_);
  glfwSwapBuffers(window_.handle());
  presented_at_ = glfwGetTime();
}

bool Viewer::is_busy() {
  return (shows_image() && image_.is_busy()) || export_dialog_.awaits_window() || gui_.owes_a_frame() ||
         (bench_.scene.is_animated() && bench_.playing && !stage_.is_drawing() && shows_image());
}

bool Viewer::has_jobs() {
  return bench_.loading() != nullptr || bench_.is_between_frames() || ui_.saves.progress() != nullptr ||
         stage_.is_drawing() || stage_.owes_a_frame() || file_dialog_.is_listing() ||
         export_dialog_.is_listing() || ui_.cache.update() || ui_.classes.update() || editor_.has_jobs() ||
         closing_failure_;
}

std::optional<std::string> Viewer::run() {
  // After an event Dear ImGui takes a few frames to settle, and tooltips appear a moment later.
  constexpr int kFramesToSettle = 3;
  int frames_owed = kFramesToSettle;
  bool owes_tooltips = true;
  const TerminationWatch termination(glfwPostEmptyEvent, [this] { keep_everything(); });
  while (!TerminationWatch::is_signalled() && !may_close()) {
    const bool had_jobs = has_jobs();
    const bool has_timers = bench_.notices.expire() || !bench_.student_store.is_flushed();
    const bool at_once = !window_.is_hidden() && (frames_owed > 0 || is_busy());
    // A frame that ends wakes the loop by itself, and meanwhile the cores are better spent on it.
    const double while_working = stage_.is_drawing() && !ui_.quits ? 0.1 : 0.03;
    const bool had_event = gui_.wait(at_once                       ? 0
                                     : had_jobs                    ? while_working
                                     : owes_tooltips || has_timers ? 0.4
                                                                   : INFINITY);
    if (!at_once) frames_owed = kFramesToSettle;
    owes_tooltips = had_event || (owes_tooltips && (at_once || had_jobs));
    frames_owed = frame() || had_event ? kFramesToSettle : frames_owed - 1;
    if (had_jobs && !had_event) frames_owed = has_jobs() ? 0 : kFramesToSettle;
  }

  bench_.preferences.window = window_.remembered_size();
  const bool kept_work = keep_everything();
  glfwHideWindow(window_.handle());
  // A program must not outlive its window.
  for (const double deadline = glfwGetTime() + 5; !editor_.program.stop_work() && glfwGetTime() < deadline;)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  TerminationWatch::die_if_signalled();
  if (closing_failure_ || !kept_work) return "not everything was saved";
  if (bench_.start_failed()) return "the files on the command line did not open";
  return std::nullopt;
}

}  // namespace pixelrace
