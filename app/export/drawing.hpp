// The window's own legends and panels, drawn into pictures with no OpenGL.
#pragma once

#include <functional>
#include <vector>

#include "cuda/base/progress.hpp"
#include "render/core/image.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Dear ImGui's triangles, copied out so that any thread can paint them.
class Drawing {
 public:
  /// Runs `draw` in an ImGui context of its own. Only the window's thread may call it.
  static Drawing record(Size size, float scale, const std::function<void()>& draw);

  void paint(Image& image, const Progress& progress) const;
  bool empty() const { return triangles_.empty(); }

 private:
  struct Vertex {
    float x, y, u, v;
    Rgba colour;
  };
  struct Triangle {
    std::array<Vertex, 3> corners;
    PixelRect clip;
  };

  void paint(const Triangle& triangle, Image& image, const Progress& progress) const;
  float coverage_at(float u, float v) const;

  std::vector<Triangle> triangles_;
  Raster<uint8_t> glyphs_;
};

}  // namespace pixelrace
