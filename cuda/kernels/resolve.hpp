// From cells to pixels.
#pragma once

#include "cuda/base/atomics.hpp"
#include "cuda/kernels/colour_map.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

/// Spreads each centre's nearest point over its splat: the same cells as if every point had been spread.
struct SpreadCentres {
  PixelRect rect;
  View view;
  const Cell* centres;
  Cell* cells;

  size_t cost() const { return view.splat.area(); }

  PR_HD void operator()(int x, int y) const {
    const Cell cell = centres[rect.index(x, y)];
    if (cell == kEmptyCell) return;
    const int size = view.splat.size_at(view.projection, float_of(depth_of(cell)));
    view.splat.for_each_pixel(x, y, size, view.image,
                              [&](uint32_t pixel) { atomic_min(&cells[pixel], cell); });
  }
};

/// The cells' own colours: the whole resolve when nothing is shaded.
struct Resolve {
  PixelRect rect;
  const Cell* cells;
  Rgba background;
  Rgba* pixels;

  PR_HD Rgba colour(int x, int y) const {
    const Cell cell = cells[static_cast<size_t>(y) * rect.right + x];
    return depth_of(cell) == kEmptyDepth ? background : opaque(colour_of(cell));
  }
  PR_HD void operator()(int x, int y) const {
    pixels[static_cast<size_t>(y) * rect.right + x] = colour(x, y);
  }
};

/// Resolve with colour by depth and eye-dome lighting, over the columns of `rect`.
struct Shade {
  PixelRect rect;
  View view;
  const Cell* cells;
  Rgba background;
  Rgba* pixels;
  /// Null unless colouring by depth.
  const Rgb* depth_map;
  float depth_low, depth_scale;
  /// 0 for no lighting.
  float strength;
  int radius;

  PR_HD void operator()(int x, int y) const {
    const uint32_t i = view.image.index(x, y);
    const Cell cell = cells[i];
    if (cell == kEmptyCell) {
      pixels[i] = background;
      return;
    }
    const float depth = float_of(depth_of(cell));
    const Rgb c =
        depth_map != nullptr ? look_up(depth_map, (depth - depth_low) * depth_scale) : colour_of(cell);
    const uint32_t light = strength > 0 ? eye_dome(x, y, depth) : 256;
    pixels[i] = opaque(make_rgb(red(c) * light >> 8, green(c) * light >> 8, blue(c) * light >> 8));
  }

  /// Darkens a pixel that lies behind its neighbours. Steps are measured in pixel widths, so the look is
  /// the same at any scale and in an orthographic view, where depth has no natural zero.
  PR_HD uint32_t eye_dome(int x, int y, float depth) const {
    const float per_step = 1.0F / (view.projection.pixel_width_at(depth) * static_cast<float>(radius));
    const auto step_to = [&](int nx, int ny) {
      const uint32_t bits = depth_of(cells[view.image.index(clamped(nx, 0, view.image.right - 1),
                                                            clamped(ny, 0, view.image.bottom - 1))]);
      return bits == kEmptyDepth ? 0.0F : clamped((depth - float_of(bits)) * per_step, 0.0F, kSteepest);
    };
    const float behind =
        (step_to(x - radius, y) + step_to(x + radius, y)) + (step_to(x, y - radius) + step_to(x, y + radius));
    return static_cast<uint32_t>(256.0F / std::fma(behind, strength * kDarkening, 1.0F));
  }

  static constexpr float kSteepest = 30;
  static constexpr float kDarkening = 0.035F;
};

}  // namespace pixelrace
