#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "app/scene/course.hpp"
#include "app/state/preferences.hpp"

namespace pixelrace {

/// Stores a student's progress, and every kernel text that they have not saved to a file. A change is written
/// at once, merged with what other windows have written, and retried if that fails.
class StudentStore {
 public:
  struct Entry {
    /// The level's kernel text is empty until the student edits the starter.
    std::string text;
    /// These are the student's moves in a "Break it" level.
    std::string moves;
    size_t hints = 0;
    bool is_passed = false;
    /// The moves count the steps of this build.
    emu::Build build = emu::Build::kOptimised;

    bool operator==(const Entry&) const = default;
  };

  /// A draft is a kernel text with its own file in the unsaved folder.
  struct Draft {
    std::string text;
    fs::path file;
    bool is_written = false;
    /// The text has been replaced in the editor, so a notice says where it is kept.
    bool is_copy = false;
  };
  using DraftPtr = std::shared_ptr<Draft>;

  /// Failures become notices, and drafts join the recent files.
  StudentStore(Notices& notices, Preferences& preferences) : notices_(notices), preferences_(preferences) {}

  /// The store uses progress.json and unsaved/ in this folder from now on.
  void set_folder(const fs::path& folder);
  /// Creates the folder if it is missing. Throws if that is impossible.
  fs::path unsaved_folder() const;

  const Entry& of(const std::string& level) const;
  /// Returns the first level that is not passed, if there is one.
  std::optional<size_t> first_open_level(const Course& course) const;
  bool has_no_progress() const { return progress_.levels.empty(); }
  /// Returns whether the user has declined the invitation to the course.
  bool declined_invitation() const { return progress_.declined_invitation; }

  void record_pass(const std::string& level);
  void record_hints(const std::string& level, size_t hints);
  void record_moves(const std::string& level, const std::string& moves, emu::Build build);
  /// `text` is an edit of `before`. If another window has changed the level meanwhile, its text becomes a
  /// draft.
  void record_text(const std::string& level, const std::string& before, const std::string& text);
  void note_declined_invitation();

  /// Writes `text` to the draft, and creates that if it is null.
  void keep_draft(DraftPtr& draft, const std::string& text);
  /// Does the same for a text that is about to be replaced. The draft is then never written again.
  void keep_copy(DraftPtr draft, const std::string& text);
  /// Deletes the draft of a text that is now saved elsewhere.
  void drop_draft(DraftPtr& draft);

  /// Returns whether every change has been written.
  bool is_flushed() const;
  /// Merges other windows' changes, and writes all of this one's. Throws if any cannot be written.
  void flush();
  /// Flushes, and turns a failure into a notice.
  void try_flush();
  /// Flushes waiting changes, unless that failed within the last second.
  void update();

 private:
  struct StoredProgress {
    std::map<std::string, Entry> levels;
    bool declined_invitation = false;
  };

  /// An edit is a change to a level's text that progress.json does not have yet.
  struct Edit {
    std::string before;
    /// The draft keeps the text while progress.json cannot be written.
    DraftPtr draft;
  };

  static StoredProgress load(const fs::path& file);
  static void save(const StoredProgress& progress, const fs::path& file);
  void note_change();
  void merge_with_file();
  void set_draft(DraftPtr& draft, const std::string& text);
  void write(Draft& draft);

  Notices& notices_;
  Preferences& preferences_;
  fs::path folder_;
  StoredProgress progress_;

  bool has_changed_ = false;
  std::map<std::string, Edit> edits_;
  std::set<std::string> levels_with_new_moves_;
  std::vector<DraftPtr> unwritten_;
  std::optional<std::string> failure_;
  Clock::time_point retry_at_;
};

}  // namespace pixelrace
