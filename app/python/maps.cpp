#include "app/python/maps.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>

#include "app/library/array_checks.hpp"
#include "app/library/checked_maps.hpp"
#include "app/python/gil.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

namespace nb = nanobind;

/// An array of any package is borrowed for as long as this lives. Results are written through it too.
using Lent = nb::ndarray<nb::ro>;
using LentPoints = std::variant<const PreparedCloud*, Lent>;

ArrayView::Kind kind_of(nb::dlpack::dtype type) {
  switch (static_cast<nb::dlpack::dtype_code>(type.code)) {
    case nb::dlpack::dtype_code::Int:
      return ArrayView::Kind::kSigned;
    case nb::dlpack::dtype_code::UInt:
      return ArrayView::Kind::kUnsigned;
    case nb::dlpack::dtype_code::Float:
      return ArrayView::Kind::kFloat;
    case nb::dlpack::dtype_code::Bool:
      return ArrayView::Kind::kBool;
    default:
      return ArrayView::Kind::kOther;
  }
}

int device_of(const Lent& array) {
  const int type = array.device_type();
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return ArrayView::kHost;
  if (type == nb::device::cuda::value || type == nb::device::cuda_managed::value) return array.device_id();
  throw UsageError("expected an array on the CPU or on a CUDA GPU, found one on another kind of device");
}

ArrayView view_of(const Lent& array) {
  if (array.ndim() > ArrayView::kMostAxes) throw UsageError("expected an array of at most 8 axes");
  ArrayView view{const_cast<void*>(array.data()), kind_of(array.dtype()), static_cast<int>(array.itemsize()),
                 device_of(array), static_cast<int>(array.ndim())};
  std::copy_n(array.shape_ptr(), array.ndim(), view.shape.begin());
  std::copy_n(array.stride_ptr(), array.ndim(), view.strides.begin());
  return view;
}

std::optional<ArrayView> view_of(const std::optional<Lent>& array) {
  return array ? std::optional(view_of(*array)) : std::nullopt;
}

Points points_of(const LentPoints& points) {
  return points.index() == 0 ? Points(*std::get<0>(points)) : Points(view_of(std::get<1>(points)));
}

template <class T>
T* pointer_to(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void* stream_at(uintptr_t address) { return pointer_to<void>(address); }

/// A map that the package has just made comes as its address, since lending it would delay a small
/// projection.
template <class T>
ArrayView map_at(uintptr_t address, const Shape& shape, int device) {
  const T* map = pointer_to<T>(address);
  return shape.size() == 2 ? ArrayView::of(map, {shape[0], shape[1]}, device)
                           : ArrayView::of(map, {shape[0], shape[1], shape[2]}, device);
}

struct LentCameras {
  LentCameras(int width, int height, const Lent& k, const std::optional<Lent>& poses,
              const std::optional<Lent>& distortion, bool fisheye)
      : held{k, poses, distortion}, view{width,  height, view_of(k), view_of(poses), view_of(distortion),
                                         fisheye} {}

  std::array<std::optional<Lent>, 3> held;
  Cameras view;
};

/// True for None, and for a NumPy array of floats that can be read where it lies.
bool lend_plain(nb::handle matrix, std::optional<Lent>& lent) {
  if (matrix.is_none()) return true;
  return std::strcmp(Py_TYPE(matrix.ptr())->tp_name, "numpy.ndarray") == 0 &&
         nb::try_cast(matrix, lent.emplace(), false) && kind_of(lent->dtype()) == ArrayView::Kind::kFloat &&
         reinterpret_cast<uintptr_t>(lent->data()) % lent->itemsize() == 0;
}

/// None unless the cameras need no converting. Finding that out in Python would delay a small projection.
std::optional<LentCameras> plain_cameras(nb::handle size, nb::handle k, nb::handle poses,
                                         nb::handle distortion, nb::handle fisheye) {
  std::array<int, 2> sides{};
  std::array<std::optional<Lent>, 3> lent;
  if (!nb::isinstance<nb::tuple>(size) || !nb::try_cast(size, sides, false) || std::ranges::min(sides) < 1 ||
      !nb::isinstance<nb::bool_>(fisheye) || !lend_plain(k, lent[0]) || !lend_plain(poses, lent[1]) ||
      !lend_plain(distortion, lent[2]) || !lent[0])
    return std::nullopt;
  return std::make_optional<LentCameras>(sides[0], sides[1], *lent[0], lent[1], lent[2], fisheye.is(Py_True));
}

/// The shape of the maps, and the number of checksums.
nb::tuple output_sizes(const LentCameras& cameras, const nb::tuple& shape_of_points) {
  const Shape shape = map_shape(cameras.view);
  return nb::make_tuple(
      shape.size() == 2 ? nb::make_tuple(shape[0], shape[1]) : nb::make_tuple(shape[0], shape[1], shape[2]),
      checksum_count(shape_of_points.size() == 2 ? nb::cast<size_t>(shape_of_points[0]) : 0, cameras.view));
}

}  // namespace

void bind_maps(nb::module_& module) {
  const nb::call_guard<ReleasedGil> unlocked;
  nb::class_<LentCameras>(module, "Cameras")
      .def(nb::init<int, int, const Lent&, const std::optional<Lent>&, const std::optional<Lent>&, bool>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg())
      .def("output_sizes", output_sizes)
      .def("unprojected_shape", [](const LentCameras& cameras, const Lent& depth) {
        return unprojected_shape(view_of(depth), cameras.view);
      });

  module.def("plain_cameras", plain_cameras, nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg().none(), nb::arg().none());

  nb::class_<PreparedCloud>(module, "PreparedCloud")
      .def(
          "__init__",
          [](PreparedCloud* cloud, const Lent& points, const std::string& backend, uintptr_t stream) {
            new (cloud) PreparedCloud(view_of(points), backend, stream_at(stream));
          },
          unlocked)
      .def("backend", &PreparedCloud::backend)
      .def(
          "copy_points",
          [](const PreparedCloud& cloud, const Lent& points, uintptr_t stream) {
            cloud.copy_points(view_of(points), stream_at(stream));
          },
          unlocked);

  module.def(
      "project",
      [](const LentPoints& points, const LentCameras& cameras, int device, uintptr_t depth, uintptr_t index,
         uintptr_t checksums, int64_t checksum_count, int point_size, uintptr_t stream) {
        const Shape shape = map_shape(cameras.view);
        const Maps maps{map_at<float>(depth, shape, device), map_at<int64_t>(index, shape, device)};
        std::optional<ArrayView> sums;
        if (checksum_count > 0)
          sums = ArrayView::of(pointer_to<int32_t>(checksums), {checksum_count}, device);
        project(points_of(points), cameras.view, maps, sums, point_size, stream_at(stream));
      },
      unlocked);
  module.def(
      "require_unchanged",
      [](const LentPoints& points, const LentCameras& cameras, const Lent& checksums, uintptr_t stream) {
        require_unchanged(points_of(points), cameras.view, view_of(checksums), stream_at(stream));
      },
      unlocked);
  module.def(
      "find_visible",
      [](const LentPoints& points, const LentCameras& cameras, const Lent& depth, double tolerance,
         const Lent& visible, uintptr_t stream) {
        find_visible(points_of(points), cameras.view, view_of(depth), tolerance, view_of(visible),
                     stream_at(stream));
      },
      unlocked);
  module.def(
      "why_empty",
      [](const LentPoints& points, const LentCameras& cameras, int point_size, uintptr_t stream) {
        return why_empty(points_of(points), cameras.view, point_size, stream_at(stream));
      },
      unlocked);
  module.def(
      "gather",
      [](const Lent& index, const Lent& features, const Lent& image, uintptr_t stream) {
        gather(view_of(index), view_of(features), view_of(image), stream_at(stream));
      },
      unlocked);
  module.def(
      "unproject",
      [](const Lent& depth, const LentCameras& cameras, const Lent& points, uintptr_t stream) {
        unproject(view_of(depth), cameras.view, view_of(points), stream_at(stream));
      },
      unlocked);
}

}  // namespace pixelrace
