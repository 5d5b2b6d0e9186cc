#pragma once

#include "render/cloud/layer.hpp"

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
void for_each_piece(const PieceSource& source, Progress& progress,
                    const std::function<void(size_t piece, const PointCloud&)>& visit);

/// Cuts points that are all in memory already into pieces.
PieceSource pieces_of(PointCloud cloud, uint64_t piece_points = kPiecePoints);

}  // namespace pixelrace
