// A buffer as it was at one moment, with a few marks for each byte. A snapshot never changes, and shares the
// chunks that are the same with the one before it.
#pragma once

#include <atomic>
#include <memory>

#include "cuda/emulator/device/device.hpp"

namespace pixelrace::emu {

using Marks = uint16_t;
/// Nothing has written the byte; it was computed from such a one; two accesses have raced on it; or a race
/// elsewhere has decided its value.
constexpr Marks kNeverWritten = 1, kFromUnwritten = 2, kRaced = 4, kSpoilt = 8;
constexpr Marks kAnyUnwritten = kNeverWritten | kFromUnwritten;
/// The other bits say which race that was. Findings take turns with them.
constexpr Marks mark_of_race(size_t finding) { return static_cast<Marks>(16 << finding % 12); }

/// Counts the bytes of the lists that it has shared, for as long as anyone holds them.
class MemoryMeter {
 public:
  template <class T>
  std::shared_ptr<const std::vector<T>> share(std::vector<T> list) const {
    constexpr size_t kOverhead = 128;
    list.shrink_to_fit();
    const size_t bytes = list.size() * sizeof(T) + kOverhead;
    *bytes_ += bytes;
    return {new std::vector<T>(std::move(list)), [bytes, all = bytes_](const std::vector<T>* shared) {
              *all -= bytes;
              delete shared;
            }};
  }
  size_t bytes() const { return *bytes_; }

 private:
  std::shared_ptr<std::atomic<size_t>> bytes_ = std::make_shared<std::atomic<size_t>>();
};

struct Snapshot {
  static constexpr size_t kChunkBytes = 64 << 10;
  struct Chunk {
    /// Without bytes it is all zeros, and without marks each byte has `common`.
    std::shared_ptr<const std::vector<uint8_t>> bytes;
    std::shared_ptr<const std::vector<Marks>> marks;
    Marks common = 0;

    bool operator==(const Chunk&) const = default;
  };

  /// This is null if the snapshot is left out.
  std::shared_ptr<const std::vector<Chunk>> chunks;
  size_t bytes = 0;

  explicit operator bool() const { return chunks != nullptr; }
  bool has_the_bytes_of(const Snapshot& earlier) const {
    return std::ranges::equal(*chunks, *earlier.chunks, {}, &Chunk::bytes, &Chunk::bytes);
  }
  void read(size_t offset, std::span<uint8_t> into) const;
  Marks marks_at(size_t offset) const {
    const Chunk& chunk = (*chunks)[offset / kChunkBytes];
    return chunk.marks != nullptr ? (*chunk.marks)[offset % kChunkBytes] : chunk.common;
  }
  /// Gives all the marks that any of these bytes has.
  Marks marks_among(size_t offset, size_t count) const;
  /// Gives the allocation these bytes, and the shadow that goes with them.
  void restore(Allocation& allocation) const;
};

/// Makes a chunk, which keeps the lists of `earlier` where they are the same. `marks` is empty if all are
/// `common`.
Snapshot::Chunk chunk_of(std::span<const uint8_t> bytes, std::vector<Marks> marks, Marks common,
                         const Snapshot::Chunk& earlier, const MemoryMeter& meter);

}  // namespace pixelrace::emu
