#pragma once

#include "app/io/cloud_file.hpp"
#include "app/loading/load_cloud.hpp"

namespace pixelrace {

/// The parts of a request that each become a layer: a file, or a scan in one. None is kept open, as there may
/// be more than a program can have open.
class Inputs {
 public:
  /// Begins the progress.
  Inputs(const LoadRequest& request, Progress& progress);

  size_t size() const { return names_.size(); }
  const LayerName& name(size_t index) const { return names_[index]; }
  const fs::path& path(size_t index) const { return request_.inputs[names_[index].input]; }
  /// They are point-cloud files, and not an RGB-D pair or a built-in cloud.
  bool are_files() const { return !request_.inputs.empty() && request_.depth.empty(); }
  bool are_thinned() const { return !shares_.empty(); }
  uint64_t most_points_of(size_t index) const { return are_thinned() ? shares_[index] : UINT64_MAX; }
  /// About what the points that are taken would take in an uncompressed file.
  uint64_t weight() const { return weight_; }
  /// Known only where they are thinned.
  uint64_t points_in_files() const { return points_in_files_; }
  ReadOptions read_options(size_t index) const;
  const std::vector<std::string>& fingerprints() const { return fingerprints_; }

  /// Fails if it is no longer the file that was fingerprinted.
  std::shared_ptr<CloudFile> open(size_t index) const;
  void require_unchanged(size_t index, const InputFile& file) const;
  /// The pieces of an RGB-D pair or of a built-in cloud, for when are_files() is false.
  PieceSource other_pieces();
  /// Makes the summary of all the layers true of the files: `failures` has an Error for each layer that is
  /// left out, and else null. Throws the first if all are.
  void account_for(const std::vector<std::exception_ptr>& failures, Summary& merged,
                   const Summary* first) const;

 private:
  /// Returns its size.
  uint64_t add_file(size_t input);
  void share_out(uint64_t points);

  const LoadRequest& request_;
  Progress& progress_;
  ReadOptions options_;
  std::vector<LayerName> names_;
  /// Each layer's place in its file, where the format gives one.
  std::vector<std::any> places_;
  /// Why each file could not be opened, or null if it could.
  std::vector<std::exception_ptr> refusals_;
  std::vector<std::string> fingerprints_, identities_;
  std::vector<uint64_t> shares_;
  uint64_t weight_ = 0, points_in_files_ = 0;
};

}  // namespace pixelrace
