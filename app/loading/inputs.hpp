#pragma once

#include "app/io/cloud_file.hpp"
#include "app/loading/load_cloud.hpp"

namespace pixelrace {

/// The parts of a request that each become a layer. None is kept open, as there may be more than a program
/// can have open.
class Inputs {
 public:
  /// Fails if a file cannot be opened. Begins the progress.
  Inputs(const LoadRequest& request, Progress& progress);

  size_t size() const { return std::max<size_t>(request_.inputs.size(), 1); }
  /// They are point-cloud files, and not an RGB-D pair or a built-in cloud.
  bool are_files() const { return !request_.inputs.empty() && request_.depth.empty(); }
  bool are_thinned() const { return !shares_.empty(); }
  /// About what the points that are taken would take in an uncompressed file.
  uint64_t weight() const { return weight_; }
  /// Known only where they are thinned.
  uint64_t points_in_files() const { return points_in_files_; }
  const ReadOptions& read_options() const { return options_; }
  const std::vector<std::string>& fingerprints() const { return fingerprints_; }

  /// Fails if it is no longer the file that was fingerprinted.
  std::shared_ptr<CloudFile> open(size_t index) const;
  void require_unchanged(size_t index, const InputFile& file) const;
  PieceSource pieces_of_file(size_t index, const CloudFile& file,
                             std::optional<std::vector<std::string>> fields) const;
  /// Unless are_files().
  PieceSource other_pieces();

 private:
  void share_out(uint64_t points);

  const LoadRequest& request_;
  Progress& progress_;
  ReadOptions options_;
  std::vector<std::string> fingerprints_, identities_;
  std::vector<uint64_t> shares_;
  uint64_t weight_ = 0, points_in_files_ = 0;
};

}  // namespace pixelrace
