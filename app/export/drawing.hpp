#pragma once

#include <functional>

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

}  // namespace pixelrace
