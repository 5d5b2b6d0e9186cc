#pragma once

#include "app/loading/load_cloud.hpp"

namespace pixelrace {

/// A cloud counts only the points that it holds. This counts its files' records, as read_scan gives them:
/// those that are not finite too, and those that --points left out. For an RGB-D frame a record is a pixel of
/// the depth image, and for a built-in cloud it is a point.
class RecordNumbers {
 public:
  /// `request` is what the cloud was loaded by. A file that lost records is read again to find which, so this
  /// throws Error if one has changed.
  RecordNumbers(const LoadRequest& request, const Cloud& cloud, Progress& progress);

  /// The record of the point with this Cloud::rank.
  uint64_t of(uint64_t rank) const {
    const Run& run = *std::prev(std::ranges::upper_bound(runs_, rank, {}, &Run::rank));
    return run.record + (rank - run.rank);
  }

  /// From here to the next run, ranks and records rise together.
  struct Run {
    uint64_t rank, record;
  };

 private:
  std::vector<Run> runs_;
};

}  // namespace pixelrace
