#include "render/cloud/pieces.hpp"

#include <numeric>

namespace pixelrace {

PieceSource pieces_of(PointCloud cloud, uint64_t piece_points) {
  PieceSource source{.cuts = even_cuts(cloud.size(), piece_points)};
  const auto whole = std::make_shared<PointCloud>(std::move(cloud));
  source.describe = [facts = CloudFacts(*whole)](Summary& summary, bool /*is_whole*/) {
    static_cast<CloudFacts&>(summary) = facts;
  };
  source.read = [whole, cuts = source.cuts](size_t piece, Progress& /*progress*/) {
    if (cuts.size() == 2) return std::move(*whole);
    std::vector<size_t> indices(cuts[piece + 1] - cuts[piece]);
    std::iota(indices.begin(), indices.end(), cuts[piece]);
    return selected(*whole, indices);
  };
  return source;
}

}  // namespace pixelrace
