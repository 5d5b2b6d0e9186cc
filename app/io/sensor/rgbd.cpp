// Lifts each pixel of a depth image into the camera's frame.
#include "app/io/sensor/rgbd.hpp"

#include <algorithm>

#include "app/io/files/strings.hpp"
#include "app/io/images/png.hpp"
#include "app/io/images/raster_files.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

[[noreturn]] void fail_for_size(const Intrinsics& camera, const InputFile& depth_file, int width,
                                int height) {
  depth_file.fail("the intrinsics are for an image of {}x{}, but this one is {}x{}", camera.width,
                  camera.height, width, height);
}

/// How far the principal point is from an image's middle, as a share of its size.
template <class Pixels>
double off_centre(const Intrinsics& camera, const Pixels& image) {
  return std::hypot((camera.cx + 0.5) / image.width - 0.5, (camera.cy + 0.5) / image.height - 0.5);
}

template <class Pixels>
bool may_be_for(const Intrinsics& camera, const Pixels& image) {
  return (camera.width == 0 || camera.width == image.width) &&
         (camera.height == 0 || camera.height == image.height);
}

/// The same lens, for its image scaled to another size.
Intrinsics scaled_to(const Intrinsics& camera, int width, int height) {
  if (camera.width == width && camera.height == height) return camera;
  const double across = 1.0 * width / camera.width, down = 1.0 * height / camera.height;
  return {camera.fx * across,
          camera.fy * down,
          (camera.cx + 0.5) * across - 0.5,
          (camera.cy + 0.5) * down - 0.5,
          width,
          height};
}

/// The pixel of `to` that holds the middle of one of `from`.
int pixel_under(int pixel, int from, int to) {
  return static_cast<int>((2 * int64_t{pixel} + 1) * to / (2 * from));
}

PointCloud reproject(const Image& colour, const Raster<uint16_t>& depth, const Intrinsics& camera,
                     double depth_scale, Progress& progress) {
  PointCloud cloud;
  cloud.points.resize(std::ranges::count_if(depth.pixels, is_a_reading));
  cloud.remainders.resize(cloud.size());
  Bounds bounds;
  size_t index = 0;
  progress.begin("Reprojecting", depth.height);
  for (int v = 0; v < depth.height; ++v) {
    progress.advance(1);
    for (int u = 0; u < depth.width; ++u) {
      if (!is_a_reading(depth.at(u, v))) continue;
      const double z = depth.at(u, v) / depth_scale;
      const glm::dvec3 position((u - camera.cx) * z / camera.fx, (v - camera.cy) * z / camera.fy, z);
      if (!(std::abs(position.x) + std::abs(position.y) + z <= FLT_MAX)) {
        throw UsageError("--intrinsics and --depth-scale put the points farther away than a float can hold");
      }
      const Rgba pixel =
          colour.at(pixel_under(u, depth.width, colour.width), pixel_under(v, depth.height, colour.height));
      cloud.points[index].colour = make_rgb(pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255);
      set_local(cloud, index++, position);
      bounds.include(position);
    }
  }
  if (index > 0) {
    cloud.min = bounds.min;
    cloud.max = bounds.max;
  }
  return cloud;
}

}  // namespace

void check_calibrated_size(const Intrinsics& camera, const InputFile& colour_file,
                           const InputFile& depth_file) {
  const auto [width, height] = read_png_size(depth_file);
  if (!may_be_for(camera, Intrinsics{.width = width, .height = height}) &&
      !may_be_for(camera, read_picture(colour_file)))
    fail_for_size(camera, depth_file, width, height);
}

PointCloud read_rgbd(const InputFile& colour_file, const InputFile& depth_file, Intrinsics camera,
                     double depth_scale, Progress& progress) {
  progress.begin("Reading", 0);
  if (is_png16(colour_file) && !is_png16(depth_file)) {
    colour_file.fail(
        "the images look swapped: this is 16-bit depth and {} is not. Give the colour image as INPUT and the "
        "depth image with --depth",
        depth_file.path().string());
  }
  const Image colour = read_picture(colour_file);
  const Raster<uint16_t> depth = read_png16(depth_file);
  if (!have_one_shape(colour.width, colour.height, depth.width, depth.height)) {
    depth_file.fail(
        "expected a depth image the same shape as {}, {}x{}, found {}x{}; align depth to colour first",
        colour_file.path().string(), colour.width, colour.height, depth.width, depth.height);
  }
  const bool fits_colour = may_be_for(camera, colour), fits_depth = may_be_for(camera, depth);
  if (!fits_colour && !fits_depth) fail_for_size(camera, depth_file, depth.width, depth.height);
  const double off_colour = off_centre(camera, colour), off_depth = off_centre(camera, depth);
  const bool is_for_colour = !fits_depth || (fits_colour && off_colour < off_depth);
  camera.width = is_for_colour ? colour.width : depth.width;
  camera.height = is_for_colour ? colour.height : depth.height;

  PointCloud cloud =
      reproject(colour, depth, scaled_to(camera, depth.width, depth.height), depth_scale, progress);
  cloud.sensor_step = std::max(1.0 * camera.width / depth.width, 1.0);
  if (fits_colour && fits_depth && colour.width != depth.width &&
      std::max(off_colour, off_depth) < 3 * std::min(off_colour, off_depth)) {
    cloud.warnings.push_back(
        depth_file.message("the intrinsics could be for either image's size, and were taken for {}x{}; a "
                           "calibration file can name the size.",
                           camera.width, camera.height));
  }
  cloud.has_colour = true;
  cloud.format = fmt::format("RGB-D frame, {}x{}", depth.width, depth.height);
  cloud.in_camera_frame = true;
  cloud.sensor = camera;
  if (cloud.size() == 0)
    cloud.warnings.push_back(depth_file.message("every depth is 0 or 65535, which means no reading."));
  return cloud;
}

}  // namespace pixelrace
