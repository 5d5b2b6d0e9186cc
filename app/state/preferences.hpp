#pragma once

#include <filesystem>
#include <string>
#include <vector>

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

/// The defaults, if there is no such file.
Preferences load_preferences(const std::filesystem::path& file);
void save_preferences(const Preferences& preferences, const std::filesystem::path& file);

}  // namespace pixelrace
