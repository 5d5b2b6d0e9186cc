// The program's folders in the user's home.
#pragma once

#include <cstdlib>
#include <string>

#include "cuda/os/file.hpp"

namespace pixelrace {

// Each is empty if neither its XDG variable nor the home folder is known.

/// For preferences, progress and unsaved work: in $XDG_CONFIG_HOME, or ~/.config.
fs::path config_folder();
/// In $XDG_CACHE_HOME, or ~/.cache.
fs::path cache_folder();

/// Resolves a name that was typed into a dialog: absolute, relative to `folder`, or starting with ~.
inline fs::path typed_path(const std::string& typed, const fs::path& folder) {
  const char* home = std::getenv("HOME");
  const bool at_home = home != nullptr && (typed == "~" || typed.starts_with("~/"));
  return at_home ? fs::path(home + typed.substr(1)) : folder / typed;
}

}  // namespace pixelrace
