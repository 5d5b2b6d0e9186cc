#pragma once

#include "app/io/cloud_file.hpp"
#include "app/io/las/laz.hpp"
#include "app/io/records/decoder.hpp"

namespace pixelrace {

/// Where some of the points to be written come from.
struct PointsOrigin {
  /// It may be called several times. No more than three files are open at once.
  std::function<std::shared_ptr<CloudFile>()> open;
  /// The same points as CloudFile::pieces would keep.
  uint64_t most_points = UINT64_MAX;
  /// In place of `open`, for points that are in no file. The first piece is read once, and the others twice.
  std::optional<PieceSource> pieces;
};

/// Clears the `keeps` of the points to leave out. The batch has every field that its file can have, even one
/// that is all zero. Any thread may call it, and twice for one point, which must get the same answer.
using PointChooser = std::function<void(const PointCloud& batch, std::span<uint8_t> keeps)>;

/// The chosen records of one origin, as it holds them. The origin and the chooser must outlive it.
class RecordStream {
 public:
  /// One pass advances the progress by this much.
  static constexpr uint64_t kWork = 1 << 20;

  struct Visitor {
    /// Sees each batch before any of it is left out by choice. Any thread calls it. It may be empty.
    std::function<void(Records)> look;
    /// Makes something of a batch's chosen records. Any thread calls it.
    std::function<std::string(Records)> convert;
    /// Gets that for a run of batches, in the order of the rows. It may be empty.
    TakeBatches take;
  };

  RecordStream(const PointsOrigin& origin, const PointChooser& choose) : origin_(origin), choose_(choose) {}

  /// Both open the origin if it is closed, and fail if its file is no longer the same.
  const Reading& reading();
  /// Null for points that are in no file.
  const InputFile* file();
  void close() { file_.reset(); }

  void visit(const Visitor& visitor, Progress& progress);

 private:
  void leave_out_unchosen(const RecordLayout& layout, Records& records) const;

  const PointsOrigin& origin_;
  const PointChooser& choose_;
  std::shared_ptr<CloudFile> file_;
  std::string identity_;
  std::optional<Reading> of_pieces_;
};

}  // namespace pixelrace
