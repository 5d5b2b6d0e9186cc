// A sequence lists frames, each with its cloud, photograph and camera. A scene shows one of them at a time.
#pragma once

#include "app/io/sensor/calibration.hpp"
#include "cuda/base/progress.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// What several clouds make. Automatic: a sequence if they are overlapping sweeps, or are paired by name.
enum class Grouping : uint8_t { kAuto, kSequence, kMerged };

struct FrameSources {
  /// These are files, and no folders.
  std::vector<std::string> clouds;
  Grouping grouping = Grouping::kAuto;
  /// A file, a folder with one for each frame, or a COLMAP model.
  std::string calibration;
  /// One of KITTI's cameras, or one of COLMAP's images.
  std::string camera;
  /// A file, or a folder with one for each frame.
  std::string photos;
  /// The list of --columns.
  std::string columns;
};

struct SequenceFrame {
  std::string name;
  /// Each is a file, or empty. Without a cloud of its own, a frame shows the scene's.
  std::string cloud, photo, calibration;
  std::optional<CameraPose> camera;
  /// Its name, if each cloud of the sequence is named by a number of its own.
  std::optional<uint64_t> number;
};

struct Sequence {
  /// Its grouping is settled.
  FrameSources sources;
  /// There are none only if a stored sequence's files could not be found again.
  std::vector<SequenceFrame> frames;

  bool has_clouds() const { return !frames.empty() && !frames[0].cloud.empty(); }
};

using SequencePtr = std::shared_ptr<const Sequence>;

/// Gives null if the scene has no sequence, or one without frames.
const SequenceFrame* frame_of(const Scene& scene);
/// Gives 0 unless the scene is a cloud, and one of several frames.
size_t frame_count_of(const Scene& scene);

/// Never kAuto.
Grouping settled_grouping(const FrameSources& sources, const Progress& progress);

/// Gives one frame at least. Throws Error if a frame lacks its calibration or photograph, or has a bad pose.
Sequence list_frames(FrameSources sources, Progress& progress);

/// The same for the window, which also looks where KITTI and COLMAP keep the calibrations and photographs of
/// a sequence. If those do not fit, it does without them and adds a warning.
Sequence find_frames(const FrameSources& sources, Progress& progress, std::vector<std::string>& warnings);

/// Moves the photographs and the calibrations among `inputs`, files or folders, to `sources`.
void take_camera_files(std::vector<std::string>& inputs, FrameSources& sources);

/// The KITTI camera that is named, or else the one whose folder holds the photographs.
int kitti_camera_of(const FrameSources& sources);

/// Throws, with the file and the place in it, for a camera that --extrinsic or --intrinsics would refuse.
void check_pose(const CameraPose& pose, const std::string& file);

void set_lens(const Intrinsics& lens, CameraSettings& camera);
/// The camera must have intrinsics.
Intrinsics lens_of(const CameraSettings& camera);
/// Does what --extrinsic does, and --intrinsics too if the pose has a lens.
void pose_camera(const CameraPose& pose, CameraSettings& camera);

/// Gives the scene that frame's files and camera, but keeps a distortion that the user has typed. A view that
/// has left the calibrated camera stays where it is, if the frame has a cloud of its own to show.
void take_frame(const SequencePtr& sequence, size_t index, Scene& scene);
/// The same for a sequence that is new to the scene, whose camera is always taken.
void enter_sequence(const SequencePtr& sequence, size_t index, Scene& scene);

}  // namespace pixelrace
