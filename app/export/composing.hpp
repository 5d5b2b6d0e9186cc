// These functions turn a shot into a finished picture.
#pragma once

#include <functional>

#include "app/export/shot.hpp"
#include "app/scene/lesson.hpp"
#include "cuda/base/progress.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

/// Runs a task on the thread that may use Dear ImGui, and waits for it.
using OnUiThread = std::function<void(const std::function<void()>&)>;

inline void run_right_here(const std::function<void()>& task) { task(); }

/// Paints the window's own legends and panels onto `image`, with no OpenGL. `draw` runs on the UI thread, in
/// a Dear ImGui context of its own, and the calling thread paints the triangles.
void draw_onto(Image& image, float scale, const OnUiThread& on_ui_thread, const Progress& progress,
               const std::function<void()>& draw);

/// Magnifies the shot, and adds its legend and its panel. With `keeps_image`, no panel takes the image's
/// place, and a small image is enlarged to stand beside one.
Image composed(const Shot& shot, const OnUiThread& on_ui_thread, const Progress& progress,
               bool keeps_image = false);

/// Does the same under a step's words, at exactly `size`.
Image composed_slide(const Shot& shot, const Slide& slide, Size size, const OnUiThread& on_ui_thread,
                     const Progress& progress);

}  // namespace pixelrace
