// Pixelrace as a library: projects points to colour and depth, exactly, with no window. Needs C++17.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "maps.hpp"
#include "scan.hpp"

namespace pixelrace {

struct ColouredPoint {
  double x = 0, y = 0, z = 0;
  std::uint8_t red = 255, green = 255, blue = 255;
};

/// x right, y down, z forward. A point lands on the pixel floor(fx*x/z + cx + 0.5), floor(fy*y/z + cy + 0.5).
struct PinholeCamera {
  int width = 0, height = 0;
  double fx = 0, fy = 0, cx = 0, cy = 0;
  /// World to camera, row by row.
  std::array<double, 16> extrinsic{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
};

struct ProjectionOptions {
  /// In pixels, from 1 to 64.
  int point_size = 1;
  bool eye_dome_lighting = false;
  /// Any name that `pixelrace render --depth-test` takes.
  std::string depth_test = "atomic";
};

/// Rows from the top down.
struct ProjectedImage {
  int width = 0, height = 0;
  /// Four bytes a pixel; all zero where no point landed.
  std::vector<std::uint8_t> rgba;
  /// Camera-space z; 0 where no point landed.
  std::vector<float> depth;
};

/// Keeps one cloud ready to draw from any camera. Bad arguments and device failures throw std::runtime_error.
/// One thread at a time may use a projector.
class Projector {
 public:
  /// "cuda", "cpu", or "auto" for CUDA where there is a GPU.
  explicit Projector(const std::string& backend = "auto");
  Projector(Projector&& other) noexcept;
  Projector& operator=(Projector&& other) noexcept;
  ~Projector();

  /// Sorts and packs a copy of the points. Those that are not finite are left out.
  void set_points(const std::vector<ColouredPoint>& points);
  ProjectedImage project(const PinholeCamera& camera, const ProjectionOptions& options = {});

  /// "cuda" or "cpu".
  std::string backend() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pixelrace
