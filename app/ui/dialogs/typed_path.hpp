#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace pixelrace {

/// Resolves a name that was typed into a dialog: absolute, relative to `folder`, or starting with ~.
inline std::filesystem::path typed_path(const std::string& typed, const std::filesystem::path& folder) {
  const char* home = std::getenv("HOME");
  const bool at_home = home != nullptr && (typed == "~" || typed.starts_with("~/"));
  return at_home ? std::filesystem::path(home + typed.substr(1)) : folder / typed;
}

}  // namespace pixelrace
