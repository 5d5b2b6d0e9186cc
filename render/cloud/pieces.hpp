#pragma once

#include <numeric>

#include "render/cloud/layer.hpp"
#include "render/core/thread_pool.hpp"

namespace pixelrace {

/// A piece has about this many points. A file of up to twice that is one piece.
constexpr uint64_t kPiecePoints = kMostTilePoints / 2;

/// A file, or anything else that gives points a piece at a time.
struct PieceSource {
  /// The first row of each piece, and then the end of the last. There is one piece at least.
  std::vector<uint64_t> cuts;
  /// Several threads call it at once.
  std::function<PointCloud(size_t piece, Progress&)> read;
  /// Adds what holds of the file as a whole. `is_whole` once every piece is in the summary.
  std::function<void(Summary&, bool is_whole)> describe;
  /// Asked once all are read: whether later pieces have shown that this one must be read again.
  std::function<bool(size_t piece)> is_outdated;
  FieldReader read_fields;
  /// What a piece holds for each point, beyond the point.
  size_t extra_bytes = 0;
  /// Early pieces cover the whole cloud thinly, so they are best read first.
  bool coarse_comes_first = false;
  /// The last piece can be read only after all the others.
  bool last_waits = false;

  size_t size() const { return cuts.size() - 1; }
};

inline std::vector<uint64_t> even_cuts(uint64_t rows, uint64_t piece_points = kPiecePoints) {
  std::vector<uint64_t> cuts{0};
  while (rows > 2 * piece_points && cuts.back() + piece_points < rows)
    cuts.push_back(cuts.back() + piece_points);
  cuts.push_back(rows);
  return cuts;
}

/// Reads every piece, several at once, and calls `visit` on the thread that read it.
inline void for_each_piece(const PieceSource& source, Progress& progress,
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

/// Cuts points that are all in memory already into pieces.
inline PieceSource pieces_of(PointCloud cloud, uint64_t piece_points = kPiecePoints) {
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
