#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "app/state/notices.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

struct Preferences {
  Size window{1280, 720};
  /// On top of the screen's own scale.
  double text_scale = 1;
  /// The absolute paths of what was opened together, the latest first.
  std::vector<std::vector<std::string>> recent;

  void remember(std::vector<std::string> files);
  void remember(const std::string& file) { remember(std::vector{file}); }
  bool operator==(const Preferences&) const = default;
};

/// Beside the preferences, for kernels and scenes that are in no file of the user's.
constexpr const char* kUnsavedFolder = "unsaved";

/// The defaults, if there is no such file. Throws NewerFormat for one of a later release, and else Error.
Preferences load_preferences(const std::filesystem::path& file);
void save_preferences(const Preferences& preferences, const std::filesystem::path& file);

/// Calls `load`, and sets the file aside if it is damaged. Throws for a file of a later release or one that
/// cannot be read, which must never be written.
void load_or_set_aside(const std::filesystem::path& file, Notices& notices,
                       const std::function<void()>& load);

/// The preferences of one run of the window.
class PreferenceStore {
 public:
  /// They are in preferences.json in `folder`, unless that is empty.
  PreferenceStore(const std::filesystem::path& folder, Preferences& preferences, Notices& notices);

  /// Lays what has changed over what other windows have saved.
  void save();
  /// Tries that once after each change, so that a crash loses no recent file.
  void update();
  /// The kernel and the scene that the last run left in the unsaved folder, if it did.
  std::vector<std::string> left_unsaved() const;

 private:
  bool is_in_unsaved_folder(const std::vector<std::string>& files) const;

  std::filesystem::path file_;
  Preferences& preferences_;
  Notices& notices_;
  Preferences stored_, last_attempt_;
};

}  // namespace pixelrace
