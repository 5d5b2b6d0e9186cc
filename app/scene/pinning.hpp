// Makes a scene stand for one picture, whatever window it is opened in.
#pragma once

#include "render/model/model.hpp"

namespace pixelrace {

/// The scene's own size; else that of its plan's paper, its calibration or, given the model, its RGB-D frame;
/// else 1280x720.
Size natural_size(const Scene& scene, const ModelPtr& model);
/// The size of the photograph, if one is on show.
std::optional<Size> photo_size(const Scene& scene, const ModelPtr& model);

/// Replaces what depends on the window, or on how clouds are framed, with its value, and notes which
/// files the model was made from.
Scene pinned(Scene scene, const ModelPtr& model, Size size);

/// A pinned scene at another size. What is given in pixels of the image grows with it.
Scene resized(Scene scene, Size to);

}  // namespace pixelrace
