// Lifts each pixel of a depth image into the camera's frame.
#include "app/io/sensor/rgbd.hpp"

#include <algorithm>

#include "app/io/files/strings.hpp"
#include "app/io/images/jpeg.hpp"
#include "app/io/images/png.hpp"
#include "app/io/records/decoder.hpp"
#include "app/io/records/placement.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

Image read_colour(const InputFile& file) {
  const std::string start = file.read_up_to(0, kPngSignature.size());
  if (start.starts_with(kJpegSignature)) return read_jpeg(file);
  if (start == kPngSignature) return read_png(file);
  file.fail("byte 0: expected a PNG or JPEG colour image to go with --depth, found {}", excerpt(start));
}

PointCloud reproject(const Image& colour, const Raster<uint16_t>& depth, const Intrinsics& camera,
                     double depth_scale, Progress& progress) {
  PointCloud cloud;
  cloud.points.resize(depth.pixels.size() - std::ranges::count(depth.pixels, 0));
  cloud.remainders.resize(cloud.size());
  Bounds bounds;
  size_t index = 0;
  progress.begin("Reprojecting", depth.height);
  for (int v = 0; v < depth.height; ++v) {
    progress.advance(1);
    for (int u = 0; u < depth.width; ++u) {
      if (depth.at(u, v) == 0) continue;
      const double z = depth.at(u, v) / depth_scale;
      const glm::dvec3 position((u - camera.cx) * z / camera.fx, (v - camera.cy) * z / camera.fy, z);
      if (!(std::abs(position.x) + std::abs(position.y) + z <= FLT_MAX)) {
        throw UsageError("--intrinsics and --depth-scale put the points farther away than a float can hold");
      }
      const Rgba pixel = colour.at(u, v);
      cloud.points[index].colour = make_rgb(pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255);
      set_local(cloud, index++, position);
      bounds.include({position, position});
    }
  }
  if (index > 0) {
    cloud.min = bounds.min;
    cloud.max = bounds.max;
  }
  return cloud;
}

}  // namespace

void check_calibrated_size(const Intrinsics& camera, const InputFile& depth_file) {
  const auto [width, height] = read_png_size(depth_file);
  if ((camera.width != 0 && camera.width != width) || (camera.height != 0 && camera.height != height)) {
    depth_file.fail("the intrinsics are for an image of {}x{}, but this one is {}x{}", camera.width,
                    camera.height, width, height);
  }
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
  const Image colour = read_colour(colour_file);
  const Raster<uint16_t> depth = read_png16(depth_file);
  if (colour.width != depth.width || colour.height != depth.height) {
    depth_file.fail(
        "expected a depth image the same size as {}, {}x{}, found {}x{}; align depth to colour first",
        colour_file.path().string(), colour.width, colour.height, depth.width, depth.height);
  }
  check_calibrated_size(camera, depth_file);
  camera.width = depth.width;
  camera.height = depth.height;

  PointCloud cloud = reproject(colour, depth, camera, depth_scale, progress);
  cloud.has_colour = true;
  cloud.format = fmt::format("RGB-D frame, {}x{}", depth.width, depth.height);
  cloud.in_camera_frame = true;
  cloud.sensor = camera;
  if (cloud.size() == 0)
    cloud.warnings.push_back(depth_file.message("every depth is 0, which means no reading."));
  return cloud;
}

}  // namespace pixelrace
