#pragma once

#include "app/io/records/format.hpp"
#include "render/cloud/pieces.hpp"

namespace pixelrace {

struct PieceOptions {
  /// At most this many of the records, spread evenly.
  uint64_t most_points = UINT64_MAX;
  /// If there is a list, and the format allows it, other fields stay in the file until they are wanted.
  std::optional<std::vector<std::string>> fields;
  uint64_t piece_points = kPiecePoints;
};

/// A small file may have records that are no points. Thinning after reading then gives the number asked for.
inline bool is_thinned_after_reading(const Reading& reading, uint64_t piece_points = kPiecePoints) {
  return !reading.layout.grid && reading.slots <= 2 * piece_points;
}

/// An open point-cloud file whose header has been read. All of it throws Error or Cancelled.
class CloudFile : public std::enable_shared_from_this<CloudFile> {
 public:
  CloudFile(const fs::path& path, ReadOptions options, Progress& progress);

  const InputFile& file() const { return file_; }
  const Reading& reading() const { return reading_; }

  /// They keep the file open, so it must be owned by a shared_ptr.
  PieceSource pieces(const PieceOptions& options) const;

  /// It opens the file each time, since a cloud may have more files than a program can have open, and fails
  /// if that is no longer the same.
  static FieldReader field_reader(const InputFile& file, const ReadOptions& options);

 private:
  InputFile file_;
  ReadOptions options_;
  Reading reading_;
};

}  // namespace pixelrace
