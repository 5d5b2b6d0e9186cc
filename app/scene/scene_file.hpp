// Scenes as JSON: on their own, inside a PNG, or as a step of a lesson.
#pragma once

#include <filesystem>

#include "app/io/files/json.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

constexpr const char* kSceneFormat = "pixelrace-scene";
constexpr int kSceneVersion = 1;

/// Every setting is written, so that a later change of a default cannot alter a saved scene. Paths are
/// relative to the folder of `file`.
std::string scene_to_text(const Scene& scene, const std::filesystem::path& file);
void save_scene(const Scene& scene, const std::filesystem::path& file);

/// Keys that are left out keep their defaults. Errors begin with `place`.
Scene scene_from_json(const Json& json, const std::filesystem::path& file, const std::string& place);

/// Throws Error unless `json` is an object of this format, in a version that this release reads.
void check_format(const Json& json, const char* format, int newest_version, const std::string& place);
/// Throws Error, with the nearest valid key, if `json` has any other.
void check_keys(const Json& json, const std::vector<std::string>& valid, const std::string& place);

}  // namespace pixelrace
