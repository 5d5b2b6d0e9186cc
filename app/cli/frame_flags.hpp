// The flags that give a scene its frames: --poses, --calibration, --photo, --sequence and --merge.
#pragma once

#include "app/cli/layering.hpp"

namespace pixelrace {

/// Gives a frame for each pose of --poses. Throws, naming the place in the file, for a pose that --extrinsic
/// would refuse.
SequencePtr frames_of_poses(const SceneOptions& options, const Invocation& invocation);

/// Pairs the clouds with their calibrations and photographs, and moves the invocation's scene to the first
/// frame. `clouds` and the flags are left with that frame's files.
void take_first_frame(SceneOptions& options, std::vector<std::string>& clouds, Invocation& invocation);

}  // namespace pixelrace
