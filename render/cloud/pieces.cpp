#include "render/cloud/pieces.hpp"

#include <numeric>

#include "render/core/thread_pool.hpp"

namespace pixelrace {

void for_each_piece(const PieceSource& source, Progress& progress,
                    const std::function<void(size_t piece, const PointCloud&)>& visit) {
  // A pool would start a thread for each of thousands of small files.
  if (source.size() == 1) return visit(0, source.read(0, progress));
  constexpr size_t kBudget = 400 << 20;
  ThreadPool pool(kBudget);
  for (size_t piece = 0; piece < source.size(); ++piece) {
    if (source.last_waits && piece + 1 == source.size()) pool.finish();
    const size_t bytes = (source.cuts[piece + 1] - source.cuts[piece]) * (sizeof(Point) + source.extra_bytes);
    pool.post({piece, piece, bytes, [&, piece] { visit(piece, source.read(piece, progress)); }});
  }
  pool.finish();
}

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
