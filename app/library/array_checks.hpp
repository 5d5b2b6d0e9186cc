// From a caller's arrays to the kernels' forms. Each function throws UsageError, saying what it expected.
#pragma once

#include "cuda/base/error.hpp"
#include "pixelrace/maps.hpp"
#include "render/maps/maps.hpp"

namespace pixelrace {

/// An array's elements are of the wrong type.
struct ElementError : UsageError {
  using UsageError::UsageError;
};

using Shape = std::vector<int64_t>;

Shape shape_of(const ArrayView& array);
size_t elements_in(const ArrayView& array);
[[noreturn]] void refuse_shape(const char* name, std::string_view expected, const ArrayView& found);

/// Returns whether they are doubles.
bool require_floats(const char* name, const ArrayView& array);
void require_device(const char* name, const ArrayView& array, int device);
/// It must have no gaps either.
void require_packed(const char* name, const ArrayView& array, ArrayView::Kind kind, int element_bytes,
                    const Shape& shape, int device);

PointList point_list_of(const ArrayView& points);
/// (H, W) or (B, H, W).
Matrices depth_images_of(const ArrayView& depth);

/// How many cameras a stack holds; nothing for one that is no stack.
std::optional<int64_t> stack_size(const Cameras& cameras);
/// Their arrays must be on the host or on `device`.
GivenCameras cameras_for(const Cameras& cameras, int device);

}  // namespace pixelrace
