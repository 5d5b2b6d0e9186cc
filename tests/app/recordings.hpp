// Small KITTI recordings and COLMAP models, laid out as those projects describe them.
#pragma once

#include <glm/glm.hpp>

#include "render/core/image.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {

class WithRecordings : public InScratchFolder {
 protected:
  static constexpr Size kImage{120, 40};
  /// The lidar's x points forward and its z up. The rectifying rotation is about the camera's y.
  static constexpr const char* kLidarPose = "0 -1 0 0.02 0 0 -1 -0.08 1 0 0 -0.27";
  static constexpr const char* kRectification = "0.96 0 0.28 0 1 0 -0.28 0 0.96";
  static constexpr const char* kLeft = "70 0 60.5 4.4 0 72 18.25 0.2 0 0 1 0.003";
  static constexpr const char* kRight = "70 0 60.5 -34 0 72 18.25 2.2 0 0 1 0.002";

  static std::string object_calibration();
  static std::vector<glm::dvec3> sweep(int frame);
  static Image photograph(int frame, Size size = kImage);
  /// Writes velodyne, calib and image_2 in the folder kitti.
  static void write_recording(int frames);
  /// P R0 Tr X in double precision, as KITTI's readme has it.
  static DepthImage expected_depth(int frame, const char* projection = kLeft);

  /// Writes a model of one camera, two images and three points into `folder`. The image b.png comes first in
  /// its file, stands at the origin and has the id 7. a.png stands 2 behind it.
  static void write_colmap(const std::string& folder, bool is_binary, int lens = 1,
                           const std::vector<double>& parameters = {40, 40, 16.5, 12.5});

  static DepthImage read_depth(const std::string& npy, Size size = kImage);
  /// Rounding may move a few points that lie on a border to the next pixel.
  static testing::AssertionResult agree(const DepthImage& found, const DepthImage& expected);
};

}  // namespace pixelrace
