// pixelrace._core binds the library as it is. The Python package makes the result arrays.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <png.h>

#include <algorithm>

#include "app/library/array_checks.hpp"
#include "app/library/checked_maps.hpp"
#include "app/python/frames.hpp"
#include "app/python/gil.hpp"
#include "app/python/text.hpp"
#include "cuda/base/error.hpp"
#include "pixelrace/maps.hpp"
#include "pixelrace/scan.hpp"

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

void bind_maps(nb::module_& module) {
  const nb::call_guard<ReleasedGil> unlocked;
  nb::class_<LentCameras>(module, "Cameras")
      .def(nb::init<int, int, const Lent&, const std::optional<Lent>&, const std::optional<Lent>&, bool>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg())
      .def("map_shape", [](const LentCameras& cameras) { return map_shape(cameras.view); })
      .def("checksum_count", [](const LentCameras& cameras,
                                size_t loose_points) { return checksum_count(loose_points, cameras.view); })
      .def("unprojected_shape", [](const LentCameras& cameras, const Lent& depth) {
        return unprojected_shape(view_of(depth), cameras.view);
      });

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

template <class T>
nb::object numpy_array_of(std::vector<T>&& numbers, std::initializer_list<size_t> shape) {
  auto* held = new std::vector<T>(std::move(numbers));
  const nb::capsule owner(held, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T>(held->data(), shape, owner).cast();
}

nb::tuple read_files(const std::vector<nb::bytes>& paths, const std::vector<std::string>& wanted,
                     const std::string& columns, bool withheld, bool keep_going) {
  const std::vector<std::string> names = file_names(paths);
  Scan scan;
  {
    const ReleasedGil unlocked;
    scan = read_scan(names,
                     {.fields = wanted, .columns = columns, .withheld = withheld, .keep_going = keep_going});
  }
  const size_t rows = scan.positions.size() / 3;
  nb::dict fields;
  nb::list warnings;
  for (auto& [name, values] : scan.fields)
    fields[python_text(name)] = numpy_array_of(std::move(values), {rows});
  for (const std::string& warning : scan.warnings) warnings.append(python_text(warning));
  nb::object colours = nb::none();
  if (!scan.colours.empty()) colours = numpy_array_of(std::move(scan.colours), {rows, 3});
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? nb::none() : python_text(text);
  };
  const nb::tuple system =
      nb::make_tuple(unless_empty(scan.crs), unless_empty(scan.crs_code), unless_empty(scan.unit),
                     unless_empty(scan.vertical_unit), scan.z_scale);
  return nb::make_tuple(numpy_array_of(std::move(scan.positions), {rows, 3}), colours, fields, system,
                        warnings);
}

nb::object decode_png(const nb::bytes& data) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&image, data.c_str(), data.size()) == 0) throw Error(image.message);
  image.format = PNG_FORMAT_RGBA;
  std::vector<uint8_t> pixels(size_t{4} * image.width * image.height);
  if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) == 0) throw Error(image.message);
  return numpy_array_of(std::move(pixels), {image.height, image.width, 4});
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](PyObject* kind, const Error& error) {
    PyErr_SetObject(kind, python_text(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const ElementError& error) {
    raise(PyExc_TypeError, error);
  } catch (const UsageError& error) {
    raise(PyExc_ValueError, error);
  } catch (const DeviceMemoryError& error) {
    raise(PyExc_MemoryError, error);
  } catch (const Error& error) {
    raise(PyExc_RuntimeError, error);
  }
}

}  // namespace
}  // namespace pixelrace

NB_MODULE(_core, module) {
  // A cloud that a script still holds when it ends is no leak.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(pixelrace::translate);
  pixelrace::ReleasedGil::watch_for_exit();
  module.attr("version") = PIXELRACE_VERSION;
  pixelrace::bind_maps(module);
  pixelrace::bind_frames(module);
  module.def("read_scan", pixelrace::read_files);
  module.def("decode_png", pixelrace::decode_png);
}
