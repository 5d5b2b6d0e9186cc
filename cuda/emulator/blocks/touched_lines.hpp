// The lines of global memory that a block is watched on: where each is in its WriteBuffer, and who has
// touched it.
#pragma once

#include "cuda/emulator/blocks/conflict_filter.hpp"
#include "cuda/emulator/blocks/write_buffer.hpp"

namespace pixelrace::emu {

class TouchedLines {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  /// So many neighbouring lanes access neighbouring elements of one line, from this byte on.
  struct Piece {
    size_t at;
    uint32_t warp;
    int lane, count;
  };

  explicit TouchedLines(const ConflictFilter& filter) : filter_(filter) {}

  /// The buffer is empty.
  void begin(WriteBuffer& buffer) {
    buffer_ = &buffer;
    ++generation_;
    owners_.clear();
    used_cells_ = 0;
  }

  /// Gives the line's index in the buffer, or kNone.
  uint32_t find(Word address) {
    const Bucket& bucket = bucket_of(address);
    return bucket.generation == generation_ ? bucket.line : kNone;
  }
  uint32_t find_or_add(Word address) {
    if (2 * owners_.size() >= buckets_.size()) grow();
    Bucket& bucket = bucket_of(address);
    if (bucket.generation == generation_) return bucket.line;
    bucket = {address, generation_, static_cast<uint32_t>(owners_.size())};
    buffer_->lines.emplace_back().address = address;
    owners_.emplace_back();
    return bucket.line;
  }

  /// Records the access, and returns the lanes that may race. A cell stands for 2^cell_shift bytes.
  LaneMask claim(uint32_t line, const Piece& piece, const Instruction& in, bool is_judged, int cell_shift) {
    Owners& own = owners_[line];
    const auto thread = static_cast<int16_t>(piece.warp * kLanes + piece.lane);
    const auto element = static_cast<int>(piece.at >> std::countr_zero(in.type.bytes));
    if (own.time < filter_.last_barrier())
      own = {.time = filter_.now(),
             .first_cell = own.first_cell,
             .thread = static_cast<int16_t>(thread - (piece.count > 1 ? element : 0)),
             .element_bytes = piece.count > 1 ? in.type.bytes : uint8_t{0},
             .is_judged = is_judged};
    const bool keeps_owners = own.element_bytes == 0
                                  ? piece.count == 1 && thread == own.thread
                                  : own.element_bytes == in.type.bytes && thread == own.thread + element;
    if (own.has_cells || !keeps_owners || in.order != Order::kPlain || own.time != filter_.now() ||
        own.is_judged != is_judged)
      return claim_cells(own, piece, in, is_judged, cell_shift);
    (in.op == Op::kLoad ? own.read : own.written) |=
        WriteBuffer::bits_for(piece.at, size_t{in.type.bytes} * piece.count);
    return 0;
  }

 private:
  /// Most lines need no cells, since each byte has only one thread: the same for all, or the next for each
  /// element.
  struct Owners {
    /// These bytes have had plain accesses, all at this time.
    uint64_t read = 0, written = 0;
    uint32_t time = 0, first_cell = kNone;
    /// This thread has the first element, or the whole line if the elements have no size.
    int16_t thread = 0;
    uint8_t element_bytes = 0;
    bool is_judged = false, has_cells = false;
  };
  /// The lines are found through a hash table with open addressing.
  struct Bucket {
    Word address = 0;
    uint32_t generation = 0, line = 0;
  };

  Bucket& bucket_of(Word address) {
    // Neighbouring lines get neighbouring buckets, which spares the cache.
    const Word line = address / WriteBuffer::kLineBytes;
    for (size_t at = (line / 8 * 0x9E3779B97F4A7C15U >> 32) + line % 8;; ++at) {
      Bucket& bucket = buckets_[at & (buckets_.size() - 1)];
      if (bucket.generation != generation_ || bucket.address == address) return bucket;
    }
  }
  void grow();
  LaneMask claim_cells(Owners& own, const Piece& piece, const Instruction& in, bool is_judged,
                       int cell_shift);

  const ConflictFilter& filter_;
  WriteBuffer* buffer_ = nullptr;
  std::vector<Bucket> buckets_ = std::vector<Bucket>(256);
  uint32_t generation_ = 0;
  std::vector<Owners> owners_;
  std::vector<ConflictFilter::Cell> cells_;
  size_t used_cells_ = 0;
};

}  // namespace pixelrace::emu
