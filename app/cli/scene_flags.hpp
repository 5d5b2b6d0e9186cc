#pragma once

#include <map>

#include "render/scene/scene.hpp"

namespace pixelrace {

/// The text after each flag, by the setting's key.
using SceneFlags = std::map<std::string, std::string>;

/// The one that is no setting: a calibration's distortion and baseline may be left out.
constexpr const char* kPinholeFlag = "pinhole";

/// As parse_setting, but errors name the flag.
void apply_flag(const Setting& setting, const std::string& text);

/// Open3D keeps a lens and a pose in one file. Whichever flag names it takes both, unless another flag gives
/// the other.
void add_other_half(SceneFlags& flags);

/// Lays the flags and the cloud files over a scene. What a flag contradicts in the scene gives way. Returns
/// the files that it read.
std::vector<std::string> apply_flags(const SceneFlags& flags, const std::vector<std::string>& clouds,
                                     Scene& scene);

/// Throws UsageError if --intrinsics or --photo comes without the rest of an exact camera.
void require_whole_camera(const SceneFlags& flags, const Scene& scene);
/// Throws UsageError if nothing gives the size of the image that the lens from `flag` is for.
void require_size_of_lens(const char* flag, const Scene& scene);

/// A warning for each flag that changes nothing in the picture.
std::vector<std::string> ignored_settings(const SceneFlags& flags, Scene scene);

}  // namespace pixelrace
