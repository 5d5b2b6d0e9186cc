#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "app/scene/course.hpp"
#include "app/state/notices.hpp"

namespace pixelrace {

/// A student's progress through any number of courses.
class Logbook {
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

  /// Until then it is kept in memory only, as it is if the file is of a later release or cannot be read.
  void keep_in(const std::filesystem::path& file, Notices& notices);
  bool is_kept() const { return !file_.empty(); }

  const Entry& of(const std::string& level) const;
  /// Nothing if all are passed.
  std::optional<size_t> first_open_level(const Course& course) const;
  /// Writes at once, and leaves alone what another window has written for other levels. Throws Error.
  void change(const std::string& level, const std::function<void(Entry&)>& edit);

  bool is_blank() const { return entries_.empty(); }
  /// The invitation to the course was declined.
  bool was_invited() const { return was_invited_; }
  void note_invitation();

 private:
  void load(const std::filesystem::path& file);
  void save(const std::filesystem::path& file) const;

  std::filesystem::path file_;
  std::map<std::string, Entry> entries_;
  bool was_invited_ = false;
};

/// Beside the preferences. Empty if they have no place.
std::filesystem::path progress_file();

}  // namespace pixelrace
