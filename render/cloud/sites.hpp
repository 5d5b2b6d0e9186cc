#pragma once

#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

struct SiteMembers {
  glm::dvec3 origin;
  /// In rising order.
  BigArray<uint32_t> indices;
};

/// Gives points that are too far apart for floats origins of their own. Each point and remainder of the
/// piece is then about its site's origin. Returns nothing if the piece's own origin will do for all.
std::vector<SiteMembers> split_into_sites(PointCloud& piece);

}  // namespace pixelrace
