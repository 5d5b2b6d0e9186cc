#pragma once

#include "render/frame/renderer.hpp"

namespace pixelrace {

/// A point that landed on the inspected pixel, and the thread that drew it.
struct Landing {
  Cell cell;
  size_t thread, block;
  /// Within the block.
  int warp, lane;
};

struct Inspection {
  int x = 0, y = 0;
  /// Nearest first, so the first should have won.
  std::vector<Landing> landings;
  Cell drawn = kEmptyCell;
  Fault fault = Fault::kNone;
  /// The landing whose colour the pixel shows; none if it is torn.
  std::optional<size_t> winner;
};

/// Looks into the renderer's last frame, which must be of a cloud. Without a pixel it takes a wrong one
/// near the middle, if the frame was checked and has any.
Inspection inspect(Renderer& renderer, const Auto<2>& pixel);

}  // namespace pixelrace
