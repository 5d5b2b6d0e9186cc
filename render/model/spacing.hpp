#pragma once

#include "render/model/cloud.hpp"

namespace pixelrace {

/// The median distance to the third-nearest neighbour, which sees across the gaps between scan lines; 0 if it
/// cannot be told.
double typical_spacing(const Cloud& cloud, const std::vector<PointId>& sample, const glm::dvec3& stretch);

}  // namespace pixelrace
