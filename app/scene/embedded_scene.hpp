// The scene inside a PNG. People send pictures on, so it says no more than the picture shows. The rest, such
// as folders, hidden files and a kernel's text, goes into a record in the user's home, which the scene names.
#pragma once

#include "app/scene/locating.hpp"
#include "app/scene/stored.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

/// The inputs that have a layer on show, in order.
std::vector<size_t> shown_inputs(const Model& model);

struct EmbeddedScene {
  /// Empty if the picture shows none of its files.
  std::string text;
  /// Without any, this computer opens the picture as the whole scene.
  std::vector<std::string> warnings;
};

/// Writes the record. `model` is the scene's, or null. Throws Error if the scene would not open again.
EmbeddedScene embed_scene(Scene scene, const Model* model, const fs::path& picture);

struct RecalledScene {
  Scene scene;
  Paths paths = Paths::kStated;
  /// It was drawn by a kernel that neither it nor a record holds.
  bool lacks_kernel = false;
};

/// Any stored scene, with what it omits if this computer has its record.
RecalledScene recall_scene(const Json& json, const fs::path& file);

}  // namespace pixelrace
