#include "app/state/kernel_editor.hpp"

#include "app/embedded/embedded.hpp"
#include "app/io/files/home.hpp"
#include "app/scene/kernel_file.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "render/lab/stepping.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
KernelEditor::KernelEditor(Workbench& bench, LabResults& lab, std::function<void()> wake)
    : stepping(bench, lab), program(bench, wake), bench_(bench), lab_(lab), wake_(std::move(wake)) {
  for (size_t test = 0; test < kBuiltInTests; ++test)
    tabs_[test].buffer = TextBuffer(source_of(static_cast<DepthTest>(test)));
}

bool KernelEditor::is_edited() {
  return tab().buffer.text() != text_of(bench_.scene, bench_.scene.studied_test());
}

bool KernelEditor::is_safe(const std::string& text) const {
  for (size_t test = 0; test < kBuiltInTests; ++test) {
    if (text == source_of(static_cast<DepthTest>(test))) return true;
  }
  return text.empty() || bench_.has_stored_kernel(text);
}

void KernelEditor::keep(Tab& tab) {
  const std::string& text = tab.buffer.text();
  if (!tab.level.empty()) {
    const Level* level = bench_.course().level_with(tab.level);
    const std::string logged = level != nullptr && level->starter == text ? "" : text;
    bench_.student_store.record_text(tab.level, std::exchange(tab.stored_text, logged), logged);
  } else if (!is_safe(text)) {
    bench_.student_store.keep_draft(tab.draft, text);
  }
}

void KernelEditor::keep_copy(Tab& tab) {
  const std::string& text = tab.buffer.text();
  if (!is_safe(text)) {
    bench_.student_store.keep_copy(tab.draft, text);
    bench_.mark_stored_kernel(text);
  }
  tab.draft = nullptr;
  tab.checked.reset();
}

void KernelEditor::leave_own_tab() {
  Tab& own = own_tab();
  if (own.level.empty()) return keep_copy(own);
  keep(own);
  left_buffers_.insert_or_assign(own.level, own.buffer);
}

std::vector<StudentStore::DraftPtr> KernelEditor::keep_all() {
  keep_at_.reset();
  std::vector<StudentStore::DraftPtr> drafts;
  for (Tab& each : tabs_) {
    keep(each);
    if (each.draft != nullptr && !is_safe(each.buffer.text())) drafts.push_back(each.draft);
  }
  return drafts;
}

KernelRequest KernelEditor::kernel_of_tab() {
  KernelRequest kernel = &tab() == &own_tab() ? bench_.scene.kernel : KernelRequest{.is_trusted = true};
  kernel.text = tab().buffer.text();
  if (kernel.text.empty()) throw Error("the editor is empty, so there is no kernel to run");
  return kernel;
}

void KernelEditor::adopt(KernelRequest kernel) {
  if (Tab& edited = tab(); &edited != &own_tab()) {
    leave_own_tab();
    own_tab() = std::exchange(edited, {TextBuffer(source_of(bench_.scene.depth_test))});
  }
  if (own_tab().checked_text != kernel.text) own_tab().checked.reset();
  use_kernel(bench_.scene, kernel);
  known_text_ = std::move(kernel.text);
}

void KernelEditor::run() {
  if (&tab() != &own_tab() && !is_edited()) return;
  adopt(kernel_of_tab());
  lab_.kernel_failure.reset();
  // The text is kept before it runs, in case it takes the driver down after all.
  keep(own_tab());
}

void KernelEditor::run_program() {
  const bool is_in_its_file = file_texts_[bench_.scene.kernel.file] == tab().buffer.text();
  if (!own_file().empty() && !is_in_its_file) {
    save({own_file(), IfTaken::kReplace});
  } else if (is_edited()) {
    run();
  }
  bench_.scene.lab.panel = LabPanel::kSource;
  program.run();
}

void KernelEditor::set_task(bool has_task) {
  if (has_task != bench_.scene.kernel.task->takes_a_launch()) return;
  KernelRequest kernel = kernel_of_tab();
  kernel.grid = has_task ? "" : "1";
  kernel.choose_task_by_grid();
  if (!kernel.block.is_given()) kernel.block = "32";
  adopt(kernel);
  own_tab().checked.reset();
}

void KernelEditor::replace_text(const std::string& text) {
  // A file that holds the old text is no safe place for it, since the next save goes to that file.
  const std::string& old = tab().buffer.text();
  if (const Level* level = bench_.level();
      level == nullptr || (old != level->starter && old != level->solution))
    bench_.unmark_stored_kernel(old);
  keep_copy(tab());
  tab().buffer.replace_all(text);
  run();
}

void KernelEditor::open_pixel_kernel() {
  Scene& scene = bench_.scene;
  const Assignment& assignment = *built_in_assignment(scene.name());
  const Line::Settings& line = scene.settings<Line>();
  std::string text = assignment.solution;
  if (scene.kind == SceneKind::kLine) {
    text = embedded_file(fmt::format("assets/tasks/line/method_{}.cu",
                                     Line::kMethodNames.at(static_cast<size_t>(line.method))));
    // The task has no such field, so the text states it.
    constexpr std::string_view kWidth = "thickness = 3";
    if (const size_t at = text.find(kWidth); at != text.npos)
      text.replace(at, kWidth.size(), fmt::format("thickness = {}", line.width));
  }
  bench_.mark_stored_kernel(text);
  open_kernel(scene,
              {.text = text, .name = assignment.name + ".cu", .task = assignment.task, .is_trusted = true});
  scene.lab.view = LabView::kImage;
  scene.lab.panel = LabPanel::kSource;
}

void KernelEditor::check(bool shows_witness) {
  if (bench_.scene.panel() == LabPanel::kSource) run();
  tab().checked.reset();
  checked_scene_ = bench_.scene;
  shows_witness_ = shows_witness;
  timing_.cancel();
  const Level* level = bench_.level();
  check_.start([scene = bench_.scene, level = level != nullptr ? std::optional(*level) : std::nullopt](
                   Progress& progress) { return grade(scene, level ? &*level : nullptr, progress); });
}

void KernelEditor::finish_check() {
  Scene& scene = bench_.scene;
  if (!studies_the_same(scene, checked_scene_)) {
    check_.cancel();
    timing_.cancel();
    if (!launches_the_same(scene.kernel, checked_scene_.kernel)) own_tab().checked.reset();
  }
  // Whoever changes the live picture wants to see it.
  const auto picture = [](const Scene& of) {
    return std::tie(of.pixel_settings, of.kernel.values, of.kernel.block, of.presentation, of.lab.view,
                    of.camera, of.look);
  };
  if (picture(scene) != picture(checked_scene_)) {
    shows_failing_case = false;
    if (studies_the_same(scene, checked_scene_)) checked_scene_ = scene;
  }
  try {
    std::optional<GradedCheck> checked = check_.poll();
    if (!checked) return;
    if (shows_witness_ && checked->witness) stepping.open(*checked->witness);
    shows_failing_case = true;
    tab().checked = checked;
    tab().checked_text = text_of(scene, scene.studied_test());
    const Level* level = bench_.level();
    if (checked->report.cost && has_gpu && (level == nullptr || !level->goals.empty()) &&
        (scene.studied_test() != kOwnTest || scene.kernel.is_trusted)) {
      timing_.start([scene, solution = checked->solution_cost ? solution_for(scene, level) : ""](
                        Progress& progress) { return time_on_the_gpu(scene, solution, progress); });
    }
    if (level != nullptr && level->kind != Level::Kind::kBreak && scene.studied_test() == kOwnTest &&
        checked->passes())
      bench_.student_store.record_pass(level->key());
  } catch (const Cancelled&) {
    return;
  }
}

void KernelEditor::finish_timing() {
  const auto times = timing_.poll();
  if (std::optional<GradedCheck>& checked = tab().checked; times && checked) checked->times = *times;
}

fs::path KernelEditor::own_file() const {
  const fs::path file = bench_.scene.kernel.file;
  const bool is_draft = file.parent_path() == (config_folder() / kUnsavedFolder).lexically_normal();
  return bench_.scene.studied_test() == kOwnTest && !is_draft ? file : fs::path();
}

void KernelEditor::save(const Destination& to) {
  KernelRequest kernel = kernel_of_tab();
  const fs::path file = fs::absolute(write_text(to, kernel.text));
  kernel.file = file.string();
  kernel.name = file.filename().string();
  bench_.unmark_stored_kernel(std::exchange(file_texts_[kernel.file], kernel.text));
  bench_.mark_stored_kernel(kernel.text);
  adopt(kernel);
  StudentStore::DraftPtr draft = std::exchange(own_tab().draft, nullptr);
  if (draft != nullptr && draft->file != file) bench_.student_store.drop_draft(draft);
  bench_.preferences.remember(file);
  bench_.notices.info("Saved " + file.string());
}

void KernelEditor::follow_scene() {
  const std::string &text = bench_.scene.kernel.text, &level = bench_.scene.kernel.level;
  if (level != own_tab().level) {
    leave_own_tab();
    // Undo may bring a level back with an older text than the one that it was left with. A file comes first.
    const std::string& left = bench_.student_store.of(level).text;
    own_tab() = {.buffer = TextBuffer(left.empty() ? text : left), .level = level, .stored_text = left};
    if (const auto earlier = left_buffers_.find(level);
        earlier != left_buffers_.end() && earlier->second.text() == own_tab().buffer.text())
      own_tab().buffer = earlier->second;
    known_text_ = bench_.scene.kernel.file.empty() ? text : own_tab().buffer.text();
  }
  if (text == known_text_) return;
  known_text_ = text;
  TextBuffer& buffer = own_tab().buffer;
  if (buffer.text() == text) return;
  keep_copy(own_tab());
  // Undo in the editor must not bring a stranger's text back under the user's trust.
  if (buffer.text().empty() || !watch_ || watch_->file() != bench_.scene.kernel.file) {
    buffer = TextBuffer(text);
  } else {
    buffer.replace_all(text);
  }
}

void KernelEditor::follow_file() {
  KernelRequest& kernel = bench_.scene.kernel;
  if (kernel.file.empty()) return watch_.reset();
  if (!watch_ || watch_->file().native() != kernel.file) {
    watch_.emplace(kernel.file, emu::kMaxKernelBytes, wake_);
    file_texts_.try_emplace(kernel.file, kernel.text);
  }
  // An editor may empty the file, or move it away, on its way to saving it.
  if (std::error_code error; !watch_->take_change() || fs::file_size(kernel.file, error) == 0 || error)
    return;
  KernelRequest saved = kernel;
  saved.text = read_kernel(kernel.file).text;
  if (std::exchange(file_texts_[kernel.file], saved.text) == saved.text || saved == kernel) return;
  bench_.mark_stored_kernel(saved.text);
  use_kernel(bench_.scene, saved);
}

void KernelEditor::keep_when_idle() {
  uint64_t revisions = 0;
  for (const Tab& each : tabs_) revisions += each.buffer.revision();
  if (std::exchange(revisions_, revisions) != revisions && !keep_at_)
    keep_at_ = Clock::now() + std::chrono::seconds(1);
  if (!keep_at_ || Clock::now() < *keep_at_) return;
  keep_all();
  // A program's text draws nothing, so the scene can follow it, and Undo can bring it back.
  if (bench_.scene.is_program() && is_edited() && !tab().buffer.text().empty()) adopt(kernel_of_tab());
}

bool KernelEditor::has_failed() {
  const std::optional<GradedCheck>& checked = tab().checked;
  return checked && checked->report.failure && checked->report.verdict != emu::Verdict::kInconclusive &&
         tab().checked_text == text_of(bench_.scene, bench_.scene.studied_test());
}

const FailingCase* KernelEditor::failing_case() {
  const std::optional<GradedCheck>& checked = tab().checked;
  return shows_failing_case && checked && checked->failing_case && bench_.scene.panel() == LabPanel::kSource
             ? &*checked->failing_case
             : nullptr;
}

void KernelEditor::type(std::string_view words) {
  tab().buffer.type(words);
  completion.update(tab().buffer, *bench_.scene.studied_task(), false);
}

void KernelEditor::update() {
  const Scene& scene = bench_.scene;
  const bool is_same_step = std::exchange(step_, bench_.step()) == bench_.step();
  has_focus = has_focus && is_same_step &&
              (scene.panel() == LabPanel::kSource || scene.panel() == LabPanel::kStepper);
  if (scene.panel() != LabPanel::kSource) search.close();
  has_been_opened = is_same_step && (has_been_opened || has_focus);
  for (const auto part :
       {&KernelEditor::follow_scene, &KernelEditor::follow_file, &KernelEditor::follow_scene,
        &KernelEditor::keep_when_idle, &KernelEditor::finish_check, &KernelEditor::finish_timing})
    bench_.notices.attempt([&] { (this->*part)(); });
  bench_.notices.attempt([&] { stepping.update(); });
  bench_.notices.attempt([&] { program.update(); });
}

bool KernelEditor::stop_work() {
  check_.cancel();
  timing_.cancel();
  const bool has_program_ended = program.stop_work();
  return stepping.stop_work() && has_program_ended && check_.all_ended() && timing_.all_ended();
}

}  // namespace pixelrace
