// Finds the files of a stored scene again.
#pragma once

#include <optional>

#include "cuda/base/progress.hpp"
#include "cuda/os/file.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Some of a scene's files are missing, or may not be the ones that it was saved with.
struct FileMismatch {
  /// The first such, as an index into Source::files().
  size_t file = 0;
  bool is_missing = false;
  std::string message;
};

enum class Paths : uint8_t {
  /// The scene says where its files were, so one that has changed there is still meant.
  kStated,
  /// It says only what they are called, so only their fingerprints can tell.
  kBaseNames
};

/// Whether all are where the scene says, and unchanged.
bool has_its_files(const Scene& scene);

/// A picture is often moved away from its data. Where a file is gone or has changed, this takes the one of
/// the same name in `folder`, unless that is another file.
std::optional<FileMismatch> locate_files(Scene& scene, const fs::path& folder, Progress& progress,
                                         Paths paths = Paths::kStated);

}  // namespace pixelrace
