// Lifts each pixel of a depth image into the camera's frame.
#include <algorithm>

#include "app/io/files/strings.hpp"
#include "app/io/images/jpeg.hpp"
#include "app/io/images/png.hpp"
#include "app/io/records/decoder.hpp"
#include "app/io/records/placement.hpp"
#include "app/io/records/readers.hpp"
#include "app/io/sensor/intrinsics.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

void check_request(const LoadRequest& request) {
  if (request.inputs.size() != 1) {
    throw UsageError(
        fmt::format("--depth: expected one colour image as INPUT, found {} inputs", request.inputs.size()));
  }
  if (request.intrinsics.empty()) {
    throw UsageError("--depth needs the camera: give --intrinsics FX,FY,CX,CY or a calibration file");
  }
  if (!(request.depth_scale > 0) || !std::isfinite(request.depth_scale)) {
    throw UsageError(fmt::format("--depth-scale: expected a positive number, found {}", request.depth_scale));
  }
}

Image read_colour(const InputFile& file) {
  const std::string start = file.read_up_to(0, kPngSignature.size());
  if (start.starts_with(kJpegSignature)) return read_jpeg(file.path());
  if (start == kPngSignature) return read_png(file.path());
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

PointCloud read_rgbd(const LoadRequest& request, Progress& progress) {
  check_request(request);
  Intrinsics camera = read_intrinsics(request.intrinsics);
  progress.begin("Reading", 0);
  const InputFile colour_file(request.inputs[0]);
  const InputFile depth_file(request.depth);
  if (is_png16(colour_file.path()) && !is_png16(depth_file.path())) {
    colour_file.fail(
        "the images look swapped: this is 16-bit depth and {} is not. Give the colour image as INPUT and the "
        "depth image with --depth",
        request.depth.string());
  }
  const Image colour = read_colour(colour_file);
  const Raster<uint16_t> depth = read_png16(request.depth);
  if (colour.width != depth.width || colour.height != depth.height) {
    depth_file.fail(
        "expected a depth image the same size as {}, {}x{}, found {}x{}; align depth to colour first",
        colour_file.path().string(), colour.width, colour.height, depth.width, depth.height);
  }
  if ((camera.width != 0 && camera.width != depth.width) ||
      (camera.height != 0 && camera.height != depth.height)) {
    depth_file.fail("expected the size that {} was calibrated for, {}x{}, found {}x{}", request.intrinsics,
                    camera.width, camera.height, depth.width, depth.height);
  }
  camera.width = depth.width;
  camera.height = depth.height;

  PointCloud cloud = reproject(colour, depth, camera, request.depth_scale, progress);
  cloud.has_colour = true;
  cloud.format = fmt::format("RGB-D frame, {}x{}", depth.width, depth.height);
  cloud.in_camera_frame = true;
  cloud.sensor = camera;
  if (cloud.size() == 0)
    cloud.warnings.push_back(depth_file.message("every depth is 0, which means no reading."));
  return cloud;
}

}  // namespace pixelrace
