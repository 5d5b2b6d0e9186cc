// pixelrace._core binds the library as it is.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <png.h>

#include "app/library/array_checks.hpp"
#include "app/python/frames.hpp"
#include "app/python/gil.hpp"
#include "app/python/maps.hpp"
#include "app/python/text.hpp"
#include "cuda/base/error.hpp"
#include "pixelrace/scan.hpp"

namespace pixelrace {
namespace {

namespace nb = nanobind;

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
