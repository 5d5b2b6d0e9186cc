// Proves that the accesses of one block do not race with each other. It knows barriers and __syncwarp and
// nothing else that orders, so it may suspect a race where there is none. It never overlooks one.
#pragma once

#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

class ConflictFilter {
 public:
  /// What a few bytes have seen. Times only grow, so a cell that an earlier block has used needs no clearing.
  struct Cell {
    uint32_t written_at = 0, read_at = 0;
    /// These lanes of this warp have made these kinds of access, none of which is a plain write.
    LaneMask readers = 0;
    uint16_t writer = 0;
    uint8_t warp = 0, kinds = 0;
  };

  /// The accesses of one warp at one instruction.
  class Accessor {
   public:
    Accessor(const ConflictFilter& filter, uint32_t warp, const Instruction& in, bool is_judged)
        : filter_(filter), warp_(warp), now_(filter.now_), barrier_(filter.barrier_), is_judged_(is_judged) {
      const bool is_plain = in.order == Order::kPlain;
      if (in.op == Op::kLoad) {
        kind_ = is_plain ? kPlainRead : kStrongRead;
        rivals_ = is_plain ? kAtomics : 0;
      } else if (in.order == Order::kAtomic) {
        kind_ = static_cast<uint8_t>(kSmallestAtomic * in.type.bytes);
        rivals_ = kPlainRead | (kAtomics & ~kind_);
      }
      first_ = cell_after(warp * kLanes, now_, kind_ != 0, kind_ == 0, is_judged);
      first_.kinds = kind_ | (is_judged ? kJudged : 0);
    }

    /// Records the lane's access, and returns whether it may race.
    bool visit(Cell& cell, int lane) const {
      if (cell.written_at >= barrier_ || cell.read_at >= barrier_) return visit_again(cell, lane);
      cell = first_;
      cell.readers = 1U << lane;
      cell.writer += lane;
      return false;
    }

   private:
    [[gnu::always_inline]] bool visit_again(Cell& cell, int lane) const {
      const LaneMask own = 1U << lane;
      const auto thread = static_cast<uint16_t>(warp_ * kLanes + lane);
      bool may_race = false;
      if (const unsigned writer = cell.writer & ~kJudgedWriter;
          cell.written_at >= barrier_ && writer != thread)
        may_race = (is_judged_ || (cell.writer & kJudgedWriter) != 0) &&
                   !follows(lane, writer / kLanes, 1U << writer % kLanes, cell.written_at);
      const bool has_readers = cell.read_at >= barrier_;
      if (has_readers && (cell.kinds & rivals_) != 0 && (is_judged_ || (cell.kinds & kJudged) != 0))
        may_race = may_race || !follows(lane, cell.warp, cell.readers & ~own, cell.read_at);

      if (kind_ == 0) {
        cell = {.written_at = now_,
                .writer = static_cast<uint16_t>(thread | (is_judged_ ? kJudgedWriter : 0))};
        return may_race;
      }
      const auto kind = static_cast<uint8_t>(kind_ | (is_judged_ ? kJudged : 0));
      // Whatever races with earlier accesses of this kind, which this one follows, races with this one too.
      if (!has_readers || (cell.read_at != now_ && cell.kinds == kind && cell.warp == warp_ &&
                           follows(lane, warp_, cell.readers & ~own, cell.read_at))) {
        cell = {cell.written_at, now_, own, cell.writer, static_cast<uint8_t>(warp_), kind};
      } else {
        cell = {cell.written_at,
                now_,
                cell.readers | own,
                cell.writer,
                cell.warp == warp_ ? cell.warp : kSeveralWarps,
                static_cast<uint8_t>(cell.kinds | kind)};
      }
      return may_race;
    }

    bool follows(int lane, uint32_t warp, LaneMask others, uint32_t time) const {
      if (warp != warp_) return false;
      const WarpSyncs& syncs = filter_.warps_[warp];
      if (time < syncs.of_all) return true;
      for (; others != 0; others &= others - 1) {
        if (time >= syncs.of_pairs[lane][std::countr_zero(others)]) return false;
      }
      return true;
    }

    const ConflictFilter& filter_;
    /// Lane 0 would leave this in a cell that nothing has touched since the last barrier.
    Cell first_;
    uint32_t warp_, now_, barrier_;
    uint8_t kind_ = 0, rivals_ = UINT8_MAX;
    bool is_judged_;
  };

  /// Gives a cell that has seen only this thread's plain read, its plain write, or both.
  static Cell cell_after(uint32_t thread, uint32_t time, bool reads, bool writes, bool is_judged) {
    return {writes ? time : 0,
            reads ? time : 0,
            1U << thread % kLanes,
            static_cast<uint16_t>(thread | (is_judged ? kJudgedWriter : 0)),
            static_cast<uint8_t>(thread / kLanes),
            static_cast<uint8_t>(kPlainRead | (is_judged ? kJudged : 0))};
  }

  explicit ConflictFilter(size_t warps) : warps_(warps) {}

  uint32_t now() const { return now_; }
  /// All before this time is ordered before all after it.
  uint32_t last_barrier() const { return barrier_; }
  /// The times have nearly run out, and must start again with new cells.
  bool is_worn_out() const { return now_ > INT32_MAX; }

  /// The start of a block counts as one too.
  void pass_barrier() { barrier_ = ++now_; }
  void sync_warp(uint32_t warp, LaneMask members) {
    WarpSyncs& syncs = warps_[warp];
    ++now_;
    if (members == kAllLanes) return void(syncs.of_all = now_);
    for_each_lane(members, [&](int lane) {
      for_each_lane(members, [&](int other) { syncs.of_pairs[lane][other] = now_; });
    });
  }

 private:
  /// A plain write is of no kind. A library's own accesses are not judged against each other.
  static constexpr uint8_t kPlainRead = 1, kStrongRead = 2, kSmallestAtomic = 4, kAtomics = 60, kJudged = 64;
  static constexpr uint8_t kSeveralWarps = UINT8_MAX;
  static constexpr unsigned kJudgedWriter = 1 << 15;

  /// The times at which a warp's lanes last met.
  struct WarpSyncs {
    uint32_t of_all = 0;
    std::array<std::array<uint32_t, kLanes>, kLanes> of_pairs{};
  };

  std::vector<WarpSyncs> warps_;
  uint32_t now_ = 0, barrier_ = 0;
};

}  // namespace pixelrace::emu
