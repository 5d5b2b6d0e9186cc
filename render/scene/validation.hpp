#pragma once

#include <glm/glm.hpp>

#include <string_view>

#include "render/scene/scene.hpp"

namespace pixelrace {

/// The one check of a scene, made at every entrance: flags, files, lessons, panels, undo and the library.
/// Throws UsageError, naming the setting. What depends on the cloud shows only when that is drawn.
void validate(const Scene& scene);
void validate(CameraSettings camera);

/// Why a setting changes nothing in this scene's picture; null if it does.
const char* why_ignored(const Scene& scene, const Setting& setting);

// Parts of validate(), for values that are worked out later or typed one at a time.

void check_numbers(const Setting& setting, std::span<const double> values);
void check_size(Size size);
void check_camera(const CameraSettings& camera);
/// `line_of_sight` runs from the eye to the target.
void check_line_of_sight(const glm::dvec3& line_of_sight, const Auto<3>& up);

}  // namespace pixelrace
