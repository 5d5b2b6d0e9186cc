// What --poses does to a command line's scene and request.
#pragma once

#include "app/cli/scene_flags.hpp"
#include "app/export/request.hpp"

namespace pixelrace {

/// Gives the request a frame for each pose. A lens in the file counts unless a flag names another. Throws,
/// naming the place in the file, for a pose that --extrinsic would refuse.
void take_poses(const std::filesystem::path& file, const SceneFlags& flags, ExportRequest& request);

}  // namespace pixelrace
