#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "app/scene/course.hpp"
#include "app/state/preferences.hpp"

namespace pixelrace {

/// The one store of a student's progress and of every kernel text that is in no file of theirs. A change is
/// written at once, merged with what other windows have written, and held and tried again if that fails.
class StudentStore {
 public:
  struct Entry {
    /// Empty until the starter is edited.
    std::string text;
    /// Of a level to break.
    std::string moves;
    size_t hints = 0;
    bool is_passed = false;

    bool operator==(const Entry&) const = default;
  };

  /// A text that has a file of its own in the unsaved folder.
  struct Draft {
    std::string text;
    std::filesystem::path file;
    bool is_written = false;
    /// It has left the editor, so the user is told where it went.
    bool is_copy = false;
  };
  using DraftPtr = std::shared_ptr<Draft>;

  /// Failures become notices, and drafts join the recent files.
  StudentStore(Notices& notices, Preferences& preferences) : notices_(notices), preferences_(preferences) {}

  /// From now on it uses progress.json and unsaved/ in this folder.
  void keep_in(const std::filesystem::path& folder);
  /// Makes it if need be. Throws if there can be none.
  std::filesystem::path unsaved_folder() const;

  const Entry& of(const std::string& level) const;
  /// Nothing if all are passed.
  std::optional<size_t> first_open_level(const Course& course) const;
  bool has_no_progress() const { return progress_.levels.empty(); }
  /// The invitation to the course was declined.
  bool was_invited() const { return progress_.was_invited; }

  void note_pass(const std::string& level);
  void note_hints(const std::string& level, size_t hints);
  void note_moves(const std::string& level, const std::string& moves);
  /// `text` is an edit of `before`. If the level has another text by now, that one is kept as a copy.
  void note_text(const std::string& level, const std::string& before, const std::string& text);
  void note_declined_invitation();

  /// Makes the draft if it is null.
  void keep_draft(DraftPtr& draft, const std::string& text);
  /// The same for a text that is about to be replaced. The draft is then never written again.
  void keep_copy(DraftPtr draft, const std::string& text);
  /// For a text that is safe elsewhere.
  void drop_draft(DraftPtr& draft);

  /// Nothing waits to be written.
  bool is_flushed() const;
  /// Takes in what other windows have written, and writes all that waits. Throws if something still does.
  void flush();
  /// The same, but a failure is a notice.
  void try_flush();
  /// Tries again, if a failure is old enough.
  void update();

 private:
  struct StoredProgress {
    std::map<std::string, Entry> levels;
    bool was_invited = false;
  };

  /// A level's text that is not in the file yet.
  struct Edit {
    std::string before;
    /// Holds it while the file cannot be written.
    DraftPtr draft;
  };

  static StoredProgress load(const std::filesystem::path& file);
  static void save(const StoredProgress& progress, const std::filesystem::path& file);
  void note_change();
  void merge_with_file();
  void set_draft(DraftPtr& draft, const std::string& text);
  void write(Draft& draft);

  Notices& notices_;
  Preferences& preferences_;
  std::filesystem::path folder_;
  StoredProgress progress_;

  bool has_changed_ = false;
  std::map<std::string, Edit> edits_;
  std::set<std::string> levels_with_new_moves_;
  std::vector<DraftPtr> unwritten_;
  std::optional<std::string> failure_;
  std::chrono::steady_clock::time_point retry_at_;
};

}  // namespace pixelrace
