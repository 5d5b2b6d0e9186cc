#pragma once

#include <map>

#include "app/state/file_watch.hpp"
#include "app/state/grading.hpp"
#include "app/state/lab_results.hpp"
#include "app/state/workbench.hpp"

namespace pixelrace {

/// The editor without its window: the texts being edited, their checks, and the stepper's work. Text that is
/// in no file or saved scene goes to the logbook soon after it is typed, so that none is ever lost.
class KernelEditor {
 public:
  /// Each depth test has one, so that looking at another leaves an edit where it was.
  struct Sheet {
    TextBuffer buffer;
    std::optional<GradedCheck> checked;
    std::string checked_text;
    /// Null until it has held unsaved text.
    StudentStore::DraftPtr draft;
    /// The key of the level that it belongs to, if any, and the logbook's text that it was last in step with.
    std::string level, stored_text;
  };

  /// `wake` is called on any thread when update() has something to do.
  KernelEditor(Workbench& bench, LabResults& lab, std::function<void()> wake);

  /// Of the test that the scene studies.
  Sheet& sheet() { return sheets_.at(static_cast<size_t>(bench_.scene.studied_test())); }
  /// It differs from the text that the scene has.
  bool is_edited();
  /// Its text is in no file of the user's, and in no saved scene.
  bool is_unsaved() { return sheet().level.empty() && !is_safe(sheet().buffer.text()); }

  /// The sheet's text becomes the scene's kernel, unless it is a built-in one as it came.
  void run();
  /// Runs it, and checks it. With `shows_witness`, the stepper then opens on a schedule that breaks it.
  void check(bool shows_witness = false);
  /// Null unless a check is under way.
  Progress* checking() { return check_.progress(); }
  void set_task(bool has_task);
  void step_to_the_end();
  /// Takes the place of the sheet's text, as one step for the editor's undo, and runs.
  void replace_text(const std::string& text);
  /// The line or the ripple is drawn by a kernel of its task from now on, which does as the built-in one
  /// does.
  void open_pixel_kernel();

  /// Where save() goes if the user names no file; empty if they must.
  std::filesystem::path own_file() const;
  void save(const Destination& to);

  /// Follows the scene and the watched file, takes in finished work, and keeps edits safe.
  void update();
  /// update() should be called again soon.
  bool has_jobs() const {
    return check_.is_running() || timing_.is_running() || steps_.is_running() || keep_at_.has_value();
  }
  /// Cancels all work. Returns whether it has ended.
  bool stop_work();
  /// Hands every edit to the logbook now. Returns the drafts of the texts that are in no level.
  std::vector<StudentStore::DraftPtr> keep_all();

  /// Keys go to the editor.
  bool takes_keys() const { return has_focus && bench_.scene.panel() == LabPanel::kSource; }
  /// A click elsewhere leaves it, and so does a visit to the stepper: the next letter would be a shortcut.
  bool has_focus = false;
  bool shows_task = false;
  /// The user has asked for the editor, where the scene would show a listing.
  bool has_been_opened = false;
  /// A right kernel is timed too.
  bool has_gpu = false;
  /// What a button or a key asks for. The window answers it outside any panel, since it may fail.
  enum class Request : uint8_t { kNone, kRun, kCheck, kBreak, kTask, kNoTask, kOpen, kSave };
  Request request = Request::kNone;

 private:
  using Clock = std::chrono::steady_clock;

  struct Stepped {
    emu::Trace trace;
    bool went_to_the_end;
  };

  Sheet& own_sheet() { return sheets_.back(); }
  bool is_safe(const std::string& text) const;
  void keep(Sheet& sheet);
  /// Its text is about to be replaced, so that gets a copy unless it is safe.
  void retire(Sheet& sheet);
  /// Another level or kernel is about to take the place of the scene's own.
  void leave_own_sheet();
  void adopt(KernelRequest kernel);
  KernelRequest kernel_of_sheet();

  void follow_scene();
  void follow_file();
  void keep_when_idle();
  void finish_check();
  void finish_timing();
  void judge_schedule(const emu::Trace& trace);
  void start_steps(bool to_the_end);
  void update_steps();

  Workbench& bench_;
  LabResults& lab_;
  std::function<void()> wake_;
  std::array<Sheet, kDepthTestFacts.size()> sheets_;
  /// By the keys of the levels that were left, so that undo still works on coming back.
  std::map<std::string, TextBuffer> left_buffers_;
  /// The scene's own text, as last seen.
  std::string known_text_;
  std::optional<FileWatch> watch_;
  /// What each followed file held when it was last read or written. An edit that is not saved yet gives way
  /// only to a text that differs from this.
  std::map<std::string, std::string> file_texts_;
  uint64_t revisions_ = 0;
  size_t step_ = 0;
  std::optional<Clock::time_point> keep_at_;

  LatestJob<GradedCheck> check_;
  LatestJob<std::optional<GradedCheck::Times>> timing_;
  Scene checked_scene_;
  bool shows_witness_ = false;
  LatestJob<Stepped> steps_;
  std::optional<Scene> stepped_scene_;
};

}  // namespace pixelrace
