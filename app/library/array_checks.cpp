#include "app/library/array_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

constexpr int64_t kMostRows = INT32_MAX;
static_assert(ArrayView::kHost == kHostDevice);

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string type_text(ArrayView::Kind kind, int bytes) {
  constexpr std::array kNames{"int{}", "uint{}", "float{}", "bool", "another type of {} bits"};
  return fmt::format(fmt::runtime(kNames.at(static_cast<size_t>(kind))), 8 * bytes);
}

std::string device_text(int device) {
  return device == kHostDevice ? "the CPU" : fmt::format("GPU {}", device);
}

Matrices matrices_of(const char* name, const ArrayView& array) {
  const int row = array.axes - 2;
  const bool is_stack = row == 1 && array.shape[0] != 1;
  return {array.data,
          is_stack ? array.strides[0] : 0,
          array.strides[row],
          array.strides[row + 1],
          static_cast<int>(array.shape[row]),
          static_cast<int>(array.shape[row + 1]),
          require_floats(name, array)};
}

bool ends_in(const ArrayView& array, int64_t rows, int64_t columns) {
  return (array.axes == 2 || array.axes == 3) && array.shape[array.axes - 2] == rows &&
         array.shape[array.axes - 1] == columns;
}

/// OpenCV hands its coefficients out as a row or as a column.
Matrices coefficients_of(const ArrayView& array, bool fisheye, int64_t cameras) {
  const int along = array.axes == 2 && array.shape[1] != 1 ? 1 : 0;
  const int64_t count = array.shape[along], sets = along == 1 ? array.shape[0] : 1;
  const bool is_known = count == 4 || (!fisheye && (count == 5 || count == 8 || count == 12 || count == 14));
  if (array.axes < 1 || array.axes > 2 || !is_known || (sets != 1 && sets != cameras)) {
    refuse_shape("distortion",
                 fisheye
                     ? "a fisheye's 4 coefficients, or a row of them for each camera of a stack"
                     : "OpenCV's 4, 5, 8, 12 or 14 coefficients, or a row of them for each camera of a stack",
                 array);
  }
  return {array.data,
          sets != 1 ? array.strides[0] : 0,
          0,
          array.strides[along],
          1,
          static_cast<int>(count),
          require_floats("distortion", array)};
}

}  // namespace

Shape shape_of(const ArrayView& array) { return {array.shape.begin(), array.shape.begin() + array.axes}; }

size_t elements_in(const ArrayView& array) {
  size_t count = 1;
  for (int axis = 0; axis < array.axes; ++axis) count *= array.shape[axis];
  return count;
}

void refuse_shape(const char* name, std::string_view expected, const ArrayView& found) {
  throw UsageError(
      fmt::format("{}: expected {}, found the shape {}", name, expected, shape_text(shape_of(found))));
}

bool require_floats(const char* name, const ArrayView& array) {
  if (array.kind != ArrayView::Kind::kFloat || (array.element_bytes != 4 && array.element_bytes != 8)) {
    throw ElementError(fmt::format("{}: expected float32 or float64, found {}", name,
                                   type_text(array.kind, array.element_bytes)));
  }
  return array.element_bytes == 8;
}

void require_device(const char* name, const ArrayView& array, int device) {
  if (array.device == device) return;
  throw UsageError(fmt::format("{}: expected it with the other arrays on {}, found it on {}", name,
                               device_text(device), device_text(array.device)));
}

void require_packed(const char* name, const ArrayView& array, ArrayView::Kind kind, int element_bytes,
                    const Shape& shape, int device) {
  if (array.kind != kind || array.element_bytes != element_bytes) {
    throw ElementError(fmt::format("{}: expected {}, found {}", name, type_text(kind, element_bytes),
                                   type_text(array.kind, array.element_bytes)));
  }
  if (shape_of(array) != shape) refuse_shape(name, shape_text(shape), array);
  require_device(name, array, device);
  int64_t stride = 1;
  for (int axis = array.axes - 1; axis >= 0 && elements_in(array) > 0; stride *= shape[axis--]) {
    if (shape[axis] > 1 && array.strides[axis] != stride)
      throw UsageError(fmt::format("{}: expected a contiguous array, found a strided one", name));
  }
}

PointList point_list_of(const ArrayView& points) {
  if (points.axes != 2 || points.shape[1] != 3) {
    const char* expected = points.axes == 2 && points.shape[0] == 3 ? "(N, 3), such as the transpose of this"
                           : points.axes == 2 && points.shape[1] > 3
                               ? "(N, 3), such as the first three columns"
                               : "(N, 3)";
    refuse_shape("points", expected, points);
  }
  if (points.shape[0] < 0 || points.shape[0] > kMostRows)
    refuse_shape("points", "fewer than 2^31 rows", points);
  return {points.data, points.strides[0], points.strides[1], static_cast<uint32_t>(points.shape[0]),
          require_floats("points", points)};
}

Matrices depth_images_of(const ArrayView& depth) {
  if (depth.axes != 2 && depth.axes != 3) refuse_shape("depth", "(H, W) or (B, H, W)", depth);
  return matrices_of("depth", depth);
}

std::optional<int64_t> stack_size(const Cameras& cameras) {
  check_size({cameras.width, cameras.height});
  const ArrayView& k = cameras.intrinsics;
  if (!ends_in(k, 3, 3)) refuse_shape("K", "(3, 3) or (B, 3, 3)", k);
  const std::optional<int64_t> of_k = k.axes == 3 ? std::optional(k.shape[0]) : std::nullopt;
  if (!cameras.world_to_camera) return of_k;
  const ArrayView& poses = *cameras.world_to_camera;
  if (!ends_in(poses, 4, 4) && !ends_in(poses, 3, 4))
    refuse_shape("world_to_camera", "(4, 4), (3, 4) or a stack of them", poses);
  if (poses.axes == 2) return of_k;
  if (of_k.value_or(1) == 1) return poses.shape[0];
  if (poses.shape[0] != 1 && poses.shape[0] != *of_k)
    refuse_shape("world_to_camera", fmt::format("one pose, or one for each of the {} in K", *of_k), poses);
  return of_k;
}

GivenCameras cameras_for(const Cameras& cameras, int device) {
  const int64_t count = stack_size(cameras).value_or(1);
  if (count > kMostRows) throw UsageError("expected fewer than 2^31 cameras");
  GivenCameras given{.count = static_cast<uint32_t>(count), .width = cameras.width, .height = cameras.height};
  const auto is_on_gpu = [&](const char* name, const ArrayView& array) {
    if (array.device != kHostDevice) require_device(name, array, device);
    return array.device != kHostDevice;
  };
  given.matrices.is_fisheye = cameras.fisheye;
  given.matrices.intrinsics = matrices_of("K", cameras.intrinsics);
  given.intrinsics_on_gpu = is_on_gpu("K", cameras.intrinsics);
  if (cameras.world_to_camera) {
    given.matrices.poses = matrices_of("world_to_camera", *cameras.world_to_camera);
    given.poses_on_gpu = is_on_gpu("world_to_camera", *cameras.world_to_camera);
  }
  if (cameras.distortion) {
    given.matrices.coefficients = coefficients_of(*cameras.distortion, cameras.fisheye, count);
    given.coefficients_on_gpu = is_on_gpu("distortion", *cameras.distortion);
  }
  return given;
}

}  // namespace pixelrace
