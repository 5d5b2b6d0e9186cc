// Which thread has which pixel, in a task that has one for each.
#pragma once

#include "app/figures/overlays.hpp"

namespace pixelrace {

inline bool has_pixel_threads(const Scene& scene) {
  return scene.draws_task() && scene.kernel.task->covers_the_picture();
}

/// Blocks are drawn whole, so those at the edge show the threads that have no pixel.
void draw_blocks(ImDrawList& list, const Overlay& overlay);

/// Marks the pixel's block and thread, and names them beside the pointer.
void describe_thread(ImDrawList& list, const Overlay& overlay, int x, int y);

}  // namespace pixelrace
