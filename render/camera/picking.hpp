#pragma once

#include "render/cloud/model.hpp"

namespace pixelrace {

/// The index in the cloud of the point that the exact image shows on a pixel. If the pixel is empty, that
/// of the closest covered pixel within `tolerance`.
std::optional<size_t> pick(const Model& model, const View& view, int x, int y, int tolerance);

}  // namespace pixelrace
