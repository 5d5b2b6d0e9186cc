#pragma once

#include "app/state/lab_results.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

/// A drawn scene on the host, before anything is laid over it.
struct Shot {
  /// With its size and its camera fixed, so that it brings back this very picture.
  Scene scene;
  ModelPtr model;
  Image image;
  /// The camera and the size are those of `image`, even if it was supersampled.
  Frame frame;
  LabResults lab;
};

/// The scene's own size; else that of its calibration or its RGB-D frame; else 1280x720.
Size natural_size(const Scene& scene, const ModelPtr& model);

/// Replaces what depends on the window, or on how clouds are framed, with its value.
Scene pinned(Scene scene, const ModelPtr& model, Size size);

/// A pinned scene at another size. What is given in pixels of the image grows with it.
Scene resized(Scene scene, Size to);

/// Draws as many frames as the scene's view and panel need.
Shot shoot(Renderer& renderer, const Scene& scene, const ModelPtr& model, Size size, FrameOptions options);

/// Frame `index` of `count`: a full turn of a cloud, or `fps` frames a second of an animation.
Scene sequence_frame(const Scene& scene, const ModelPtr& model, Size size, int index, int count, double fps);

}  // namespace pixelrace
