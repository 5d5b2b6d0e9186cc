#pragma once

#include "render/cloud/pieces.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

size_t default_point_count(Demo demo);
/// Its pieces advance the progress by their points.
PieceSource generate(Demo demo, size_t count, uint64_t piece_points = kPiecePoints);

/// The side of the square that `count` points of terrain or forest cover, in metres.
double landscape_side(size_t count);

}  // namespace pixelrace
