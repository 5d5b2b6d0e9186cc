#pragma once

#include "app/io/files/output_file.hpp"
#include "app/loading/frames/sequence.hpp"
#include "app/loading/load_cloud.hpp"
#include "app/scene/lesson.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

constexpr int kMostFrames = 1'000'000;

/// A request names the files to write. An empty name means none.
struct ExportRequest {
  /// The picture is a .png, or a .pbm for the line.
  fs::path picture;
  fs::path depth, scene, table, points, index;
  IfTaken if_taken = IfTaken::kReplaceOwnKind;
  bool embed_scene = true;
  /// Points, depths, indices and plans are written even if some of the files' points could not be read.
  bool keeps_going = false;
  /// Above 0, this many numbered frames are written.
  int frames = 0;
  /// The frames are those of this, in place of a turntable, unless it is null. Their files are loaded with
  /// these.
  SequencePtr sequence;
  LoadResources resources;
  double fps = 30;
  bool check = false;
  /// These files were read besides the scene's own, such as a lesson or a calibration.
  std::vector<fs::path> other_inputs;
  /// The picture goes on a slide of that size.
  std::optional<Slide> slide;
  Size slide_size;

  bool has_maps() const { return !depth.empty() || !index.empty(); }
  /// Some file, or the report, needs a frame to be drawn.
  bool draws() const { return !picture.empty() || has_maps() || check; }
  /// Each frame has a cloud of its own, and so a numbered file of points.
  bool has_clouds() const { return sequence != nullptr && sequence->has_clouds(); }
  /// Depth, frames and a bitmap are data, whose pixels must be those of the scene.
  bool suits_a_slide() const;
  /// Returns the size to draw the scene at. `model` may be null.
  Size picture_size(const Scene& shown, const ModelPtr& model) const;
  /// A sweep that is named by a number keeps that, so that its outputs still pair with its photograph.
  uint64_t number_of(int frame) const {
    return sequence != nullptr ? sequence->frames[frame].number.value_or(frame) : frame;
  }
  /// With frames, "name.png" becomes "name-0007.png".
  fs::path frame_name(const fs::path& file, int frame) const;
  std::vector<Output> outputs(const Progress& progress = Progress()) const;
};

/// Throws for a request that cannot work or would destroy something, before any time is spent on it.
void check_request(const ExportRequest& request, const Scene& scene, Size size,
                   const Progress& progress = Progress());

/// Returns whether an output would pass for all of the files' points, though some could not be read.
bool hides_missing_points(const ExportRequest& request, bool is_plan, const Cloud& cloud);

/// Throws UsageError if an image on the way to the picture would pass the limits.
void check_picture_size(const Scene& scene, Size size);

}  // namespace pixelrace
