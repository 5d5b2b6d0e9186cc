// Finds the files of a stored scene again.
#pragma once

#include <filesystem>
#include <optional>

#include "cuda/base/progress.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Some of a scene's files are missing, or may not be the ones that it was saved with.
struct Doubt {
  /// The first such, as an index into Source::files().
  size_t file = 0;
  bool is_missing = false;
  std::string message;
};

/// A picture is often moved away from its data. Where a file is gone or has changed, this takes the one of
/// the same name in `folder`, if that is any better.
std::optional<Doubt> locate_files(Scene& scene, const std::filesystem::path& folder, Progress& progress);

}  // namespace pixelrace
