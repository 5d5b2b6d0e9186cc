// Scenes as JSON: on their own, inside a PNG, or as a step of a lesson.
#pragma once

#include "app/io/files/output_file.hpp"
#include "app/scene/stored.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Version 2 adds "fingerprints" and "run", version 3 the kernel and the stepper's keys, version 4 those of
/// tasks, version 5 those of filters, layers, cuts, units and plans, and version 6 a picture's "omits".
/// All may be left out. Version 7 adds the kind "program", and version 8 lenses, photographs and "sequence".
constexpr StoredFormat kSceneFormat{"pixelrace-scene", 8};

/// Every setting is written, so that a later change of a default cannot alter a saved scene. Paths are
/// relative to the folder of `file`. Throws Error rather than give a text that would not open again.
Json scene_to_json(const Scene& scene, const fs::path& file);
/// One key to a line. Throws Error if it is too long to open again.
std::string stored_text(const Json& scene, const fs::path& file);
fs::path save_scene(const Scene& scene, const Destination& to);

/// Where the paths in a stored scene start from.
fs::path folder_of(const fs::path& file);

/// Keys that are left out stay as in `scene`. The result is valid, though its files may be missing. Errors
/// begin with `place`.
Scene scene_from_json(const Json& json, const fs::path& file, const std::string& place, Scene scene = {});

}  // namespace pixelrace
