#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/state/notices.hpp"
#include "cuda/os/file.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

struct Preferences {
  Size window{1280, 720};
  /// This multiplies the screen's own scale.
  double text_scale = 1;
  /// Each entry holds the absolute paths of files that were opened together. The latest comes first.
  std::vector<std::vector<std::string>> recent;
  /// The panel beside the picture is this wide, before that scale. At 0 it follows the window.
  int panel_width = 0;

  void remember(std::vector<std::string> files);
  void remember(const std::string& file) { remember(std::vector{file}); }
  bool operator==(const Preferences&) const = default;
};

/// This folder, beside the preferences, keeps the kernels and scenes that the user has not saved.
constexpr const char* kUnsavedFolder = "unsaved";

/// Returns the defaults if the file is missing. Throws NewerFormat for a later release's file, or else Error.
Preferences load_preferences(const fs::path& file);
void save_preferences(const Preferences& preferences, const fs::path& file);

/// Calls `load`, and renames the file to damaged-* if it is damaged. Throws if the file is unreadable or from
/// a later release: the caller must then never write it.
void load_or_set_aside(const fs::path& file, Notices& notices, const std::function<void()>& load);

/// Loads and saves one window's preferences.
class PreferenceStore {
 public:
  /// The file is preferences.json in `folder`. Nothing is stored if `folder` is empty.
  PreferenceStore(const fs::path& folder, Preferences& preferences, Notices& notices);

  /// Merges this window's changes into the file, which other windows may have changed.
  void save();
  /// Tries to save once after each change, so that a crash loses no recent file.
  void update();
  /// Returns the kernel and the scene that the last run left in the unsaved folder, if any.
  std::vector<std::string> left_unsaved() const;

 private:
  bool is_in_unsaved_folder(const std::vector<std::string>& files) const;

  fs::path file_;
  Preferences& preferences_;
  Notices& notices_;
  Preferences stored_, last_attempt_;
};

}  // namespace pixelrace
