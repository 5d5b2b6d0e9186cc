#pragma once

#include <bitset>
#include <mutex>

#include "app/io/records/decoder.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

struct Wanted {
  /// The attributes to decode; all if there is no list.
  std::optional<std::vector<std::string>> fields;
  /// If this is false, only the result's attributes are filled in.
  bool points = true;
  /// The file has other pieces, which should get the same origin if they lie in the same place.
  bool has_siblings = false;
  /// The file's colours have at least this range, as other pieces have shown.
  ColourRange colour_range = ColourRange::kUnit;
};

/// Gathers batches of records, from any thread and in any order, into a cloud.
class CloudBuilder {
 public:
  /// The layout has kMaxAttributes at most.
  CloudBuilder(const RecordLayout& layout, uint64_t slots, Wanted wanted);

  /// The records take the slots from `first` on. Slots may be left unused. The bytes may be changed.
  void add(uint64_t first, char* bytes, size_t count);

  PointCloud finish(Progress& progress);
  /// After finish(), this is the range that the colours were decoded with.
  ColourRange colour_range() const { return wanted_.colour_range; }

 private:
  struct Batch {
    size_t first = 0;
    size_t count = 0;
    ColourRange colour_range = ColourRange::kByte;
    /// An attribute that no batch has is dropped, and its memory is never touched.
    std::bitset<kMaxAttributes> has_attribute;
    bool wrote_remainders = false;
  };

  Bounds add_positions(Records& records, Batch& batch);
  void make_batches_agree(Progress& progress);
  void close_gaps(Progress& progress);
  void place(Progress& progress);

  const RecordLayout& layout_;
  Wanted wanted_;
  std::bitset<kMaxAttributes> is_wanted_;
  PointCloud cloud_;
  std::once_flag remainders_allocated_;
  std::mutex mutex_;
  std::vector<Batch> batches_;
  Bounds bounds_;
};

}  // namespace pixelrace
