#pragma once

#include <map>

#include "app/kernel/completion.hpp"
#include "app/kernel/search.hpp"
#include "app/state/checking/grading.hpp"
#include "app/state/file_watch.hpp"
#include "app/state/lab_results.hpp"
#include "app/state/program/session.hpp"
#include "app/state/stepping_session.hpp"
#include "app/state/workbench/workbench.hpp"

namespace pixelrace {

/// The editor without its window: the texts being edited, and their checks. Text that is
/// in no file or saved scene goes to the StudentStore soon after it is typed, so that none is ever lost.
class KernelEditor {
 public:
  /// Each depth test has a tab, so that looking at another test leaves an edit where it was.
  struct Tab {
    TextBuffer buffer;
    std::optional<GradedCheck> checked;
    std::string checked_text;
    /// The draft is null until the tab has held unsaved text.
    StudentStore::DraftPtr draft;
    /// These are the key of the tab's level, if it has one, and that level's text as it was last stored.
    std::string level, stored_text;
  };

  /// `wake` is called on any thread when update() has something to do.
  KernelEditor(Workbench& bench, LabResults& lab, std::function<void()> wake);

  /// Gives the tab of the test that the scene studies.
  Tab& tab() { return tabs_.at(static_cast<size_t>(bench_.scene.studied_test())); }
  /// Whether the tab's text differs from the scene's.
  bool is_edited();
  /// Whether the tab's text is in no file of the user's, and in no saved scene.
  bool is_unsaved() { return tab().level.empty() && !is_safe(tab().buffer.text()); }

  /// The tab's text becomes the scene's kernel, unless it is a built-in text with no edit.
  void run();
  /// Saves any edit, and runs the whole program.
  void run_program();
  /// Runs the text and checks it. With `shows_witness`, the stepper then opens on a schedule that breaks it.
  void check(bool shows_witness = false);
  /// Gives null unless a check is under way.
  Progress* checking() { return check_.progress(); }
  void set_task(bool has_task);
  /// Whether the tab's last check found a fault in the text that draws the picture.
  bool has_failed();
  /// Gives the failing case of the tab's last check, or null if none is on show.
  const FailingCase* failing_case();
  /// Types at the caret, and offers names to go on with.
  void type(std::string_view words);
  /// Replaces the tab's text, as one step for the editor's undo, and runs it.
  void replace_text(const std::string& text);
  /// From now on the line or the ripple is drawn by an editable kernel that does what the built-in one does.
  void open_pixel_kernel();

  /// Gives the file that save() writes to. It is empty if the user must name one.
  fs::path own_file() const;
  void save(const Destination& to);

  /// Follows the scene and the watched file, takes in finished work, and keeps edits safe.
  void update();
  /// If this is true, update() should be called again soon.
  bool has_jobs() const {
    return check_.is_running() || timing_.is_running() || stepping.has_jobs() || program.has_jobs() ||
           keep_at_.has_value();
  }
  /// Cancels all work. Returns whether it has ended.
  bool stop_work();
  /// Hands every edit to the StudentStore now. Returns the drafts of the texts that are in no level.
  std::vector<StudentStore::DraftPtr> keep_all();

  /// Whether keys go to the editor.
  bool takes_keys() const {
    return has_focus && !search.has_focus && bench_.scene.panel() == LabPanel::kSource;
  }
  /// The focus outlasts a click elsewhere and a visit to the stepper, or the next letter would be a shortcut.
  bool has_focus = false;
  bool shows_task = false;
  /// The failing case takes the picture's place, if there is one.
  bool shows_failing_case = false;
  TextSearch search;
  Completion completion;
  SteppingSession stepping;
  ProgramSession program;
  /// The user has asked for the editor, where the scene would show a listing.
  bool has_been_opened = false;
  /// With a GPU, a right kernel is timed too.
  bool has_gpu = false;
  /// What a button or a key asks for. The window answers it outside any panel, since it may fail.
  enum class Request : uint8_t {
    kNone,
    kRun,
    kCheck,
    kBreak,
    kTask,
    kNoTask,
    kOpen,
    kSave,
    kMenu,
    kComplete,
    kReplaceOne,
    kReplaceAll
  };
  Request request = Request::kNone;

 private:
  Tab& own_tab() { return tabs_.back(); }
  bool is_safe(const std::string& text) const;
  void keep(Tab& tab);
  /// Call it before a tab's text is replaced. It keeps a copy unless the text is stored elsewhere.
  void keep_copy(Tab& tab);
  /// Call it before another level or kernel takes the place of the scene's own.
  void leave_own_tab();
  void adopt(KernelRequest kernel);
  KernelRequest kernel_of_tab();

  void follow_scene();
  void follow_file();
  void keep_when_idle();
  void finish_check();
  void finish_timing();

  Workbench& bench_;
  LabResults& lab_;
  std::function<void()> wake_;
  std::array<Tab, kDepthTestFacts.size()> tabs_;
  /// The buffers of levels that were left are kept by key, so that undo still works on coming back.
  std::map<std::string, TextBuffer> left_buffers_;
  /// This was the scene's own text at the last update.
  std::string known_text_;
  std::optional<FileWatch> watch_;
  /// Each followed file held this text when it was last read or written. An edit that is not saved yet gives
  /// way only to a text that differs from this.
  std::map<std::string, std::string> file_texts_;
  uint64_t revisions_ = 0;
  size_t step_ = 0;
  std::optional<Clock::time_point> keep_at_;

  LatestJob<GradedCheck> check_;
  LatestJob<std::optional<GradedCheck::Times>> timing_;
  Scene checked_scene_;
  bool shows_witness_ = false;
};

}  // namespace pixelrace
