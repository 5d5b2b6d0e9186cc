#pragma once

#include "cuda/base/setting.hpp"
#include "cuda/kernels/colour_map.hpp"

namespace pixelrace {

/// What a per-pixel kernel is told besides its own settings.
struct Canvas {
  int width;
  int height;
  double time;
  /// Every colour map, one after the other, in the back end's memory.
  const Rgb* colour_maps;

  const Rgb* colour_map(ColourMap map) const { return colour_maps + static_cast<int>(map) * kColourMapSize; }
};

constexpr Range kCanvasCoordinates{-1e6, 1e6};

}  // namespace pixelrace
