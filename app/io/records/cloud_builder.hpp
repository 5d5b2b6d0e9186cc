#pragma once

#include <bitset>
#include <mutex>

#include "app/io/files/input_file.hpp"
#include "app/io/records/decoder.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

/// Gathers batches of records, from any thread and in any order, into a cloud.
class CloudBuilder {
 public:
  /// `slots` is the most records there can be, already checked against the file's size.
  CloudBuilder(const InputFile& file, RecordLayout layout, uint64_t slots);

  /// The records take the slots from `first` on. Slots may be left unused. The bytes may be changed.
  void add(uint64_t first, char* bytes, size_t count);

  PointCloud finish(Progress& progress);

 private:
  struct Batch {
    size_t first = 0;
    size_t count = 0;
    ColourRange colour_range = ColourRange::kByte;
    /// An array that no batch writes never has its memory touched, and is dropped.
    std::bitset<kMaxAttributes> wrote_attribute;
    bool wrote_remainders = false;
  };

  Bounds add_positions(Records& records, Batch& batch);
  void make_batches_agree(Progress& progress);
  void close_gaps(Progress& progress);
  void place(Progress& progress);

  RecordLayout layout_;
  PointCloud cloud_;
  std::once_flag remainders_allocated_;
  std::mutex mutex_;
  std::vector<Batch> batches_;
  Bounds bounds_;
};

}  // namespace pixelrace
