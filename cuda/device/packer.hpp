#pragma once

#include <array>
#include <span>

#include "cuda/kernels/clusters/layout.hpp"

namespace pixelrace {

/// Sorts and packs one tile after another. Two packers may order the same points differently, which no
/// picture shows.
class Packer {
 public:
  using Scale = std::array<double, 3>;

  virtual ~Packer() = default;
  /// Fills `block`, which has room for layout.most_bytes(), and returns how many it took. `scale` makes the
  /// axes comparable. The points must be finite.
  virtual size_t pack(std::span<const Point> points, const Scale& scale, const TileLayout& layout,
                      uint8_t* block) = 0;
};

}  // namespace pixelrace
