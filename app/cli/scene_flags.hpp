#pragma once

#include <map>

#include "render/scene/scene.hpp"

namespace pixelrace {

/// The text after each flag, by the setting's key.
using SceneFlags = std::map<std::string, std::string>;

/// As parse_setting, but errors name the flag.
void apply_flag(const Setting& setting, const std::string& text);

struct FlagEffects {
  std::vector<std::string> files_read, warnings;
};

/// Lays the flags and the cloud files over a scene. What a flag contradicts in the scene gives way.
FlagEffects apply_flags(const SceneFlags& flags, const std::vector<std::string>& clouds, Scene& scene);

/// A warning for each flag that changes nothing in the picture.
std::vector<std::string> ignored_settings(const SceneFlags& flags, Scene scene);

}  // namespace pixelrace
