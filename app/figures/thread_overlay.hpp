// Which thread has which pixel, in a task that has one for each.
#pragma once

#include "app/figures/overlays.hpp"
#include "render/scene/task_setup.hpp"

namespace pixelrace {

/// Blocks are drawn whole, so those at the edge show the threads that have no pixel.
void draw_blocks(ImDrawList& list, const Overlay& overlay);

/// Marks the pixel's block and thread, and names them beside the pointer.
void describe_thread(ImDrawList& list, const Overlay& overlay, int x, int y);

}  // namespace pixelrace
