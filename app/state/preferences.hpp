#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/state/notices.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

struct Preferences {
  Size window{1280, 720};
  /// On top of the screen's own scale.
  double text_scale = 1;
  /// Absolute paths, the latest first.
  std::vector<std::string> recent;

  void remember(const std::string& file);
  bool operator==(const Preferences&) const = default;
};

/// In $XDG_CONFIG_HOME, or ~/.config. Empty if neither is known.
std::filesystem::path preferences_file();

/// The defaults, if there is no such file. Throws NewerFormat for one of a later release, and else Error.
Preferences load_preferences(const std::filesystem::path& file);
void save_preferences(const Preferences& preferences, const std::filesystem::path& file);

/// The preferences of one run of the window.
class PreferenceStore {
 public:
  /// A damaged file is set aside, so that a new one can be kept. One of a later release, or one that cannot
  /// be read, is never written.
  PreferenceStore(std::filesystem::path file, Preferences& preferences, Notices& notices);

  /// If anything has changed.
  void save();
  /// For scenes that were still unsaved when their window closed; empty if there is no such place.
  const std::filesystem::path& unsaved_folder() const { return unsaved_folder_; }

 private:
  std::filesystem::path file_, unsaved_folder_;
  Preferences& preferences_;
  Preferences stored_;
};

}  // namespace pixelrace
