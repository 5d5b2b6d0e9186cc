// Happens-before is the smallest transitive order in which A comes before B if
//   - one thread does A and then B;
//   - their threads pass the same barrier or __syncwarp between the two; or
//   - A's thread goes on to a fence and a strong (atomic or volatile) write, and B's thread has read that
//     with a strong read and passed a fence. Both must be within the scopes of the fences and the atomics.
// This follows "causality order" and "release and acquire patterns" in the PTX ISA manual's Memory
// Consistency Model. It is tracked with vector clocks.
//
// There is one exception, on which NVIDIA's last-block sums rely: a barrier after the strong read will do in
// place of the fence, if no stale value can come from the cache. So B must bypass the cache, or else the read
// must be the taking of a ticket, before which B's own thread has emptied its cache with a fence.
#pragma once

#include <map>
#include <unordered_map>

#include "cuda/emulator/device/access.hpp"
#include "cuda/emulator/device/vector_clock.hpp"

namespace pixelrace::emu {

/// The logical time of one access.
struct Epoch {
  uint32_t thread = 0, block = 0;
  /// These are the thread's and the block's components of a VectorClock.
  uint32_t time = 1, phase = 0;
};

/// A clock for each scope.
struct ScopedClocks {
  VectorClock block, device;

  uint64_t hash() const { return mixed(block.hash(), device.hash()); }
};

/// What happens before one thread's next instruction.
struct ThreadClocks {
  Epoch now;
  VectorClock acquired;
  /// Strong reads gather clocks here, and the thread's next fence acquires them.
  ScopedClocks pending_acquire;
  /// The thread's last fence put its clock here, and its strong writes pass that on.
  ScopedClocks released;
  /// This is what was pending at the last barrier.
  VectorClock past_barrier;
  /// It has passed a fence since its last atomic, so a volatile store that it makes now is meant as a flag.
  bool has_fenced = false;
  /// It has passed a fence of the device's scope itself. It or its block has taken a ticket since then.
  bool has_emptied_cache = false, has_a_ticket = false;
  /// It has waited for a flag or a lock, or has used any atomic's result. Only hints ask.
  bool has_polled = false, has_read_an_atomic = false;

  /// Program order and the block's barriers need no clock.
  bool follows_without_clock(const Epoch& epoch) const {
    return epoch.thread == now.thread || (epoch.block == now.block && epoch.phase < now.phase);
  }

  bool happens_after(const Epoch& epoch, bool bypasses_cache = false) const {
    return follows_without_clock(epoch) || has_acquired(epoch, bypasses_cache);
  }
  bool has_acquired(const Epoch& epoch, bool bypasses_cache) const {
    const auto covers = [&](const VectorClock& clock) {
      return !clock.empty() && (clock.get(VectorClock::Kind::kThread, epoch.thread) >= epoch.time ||
                                clock.get(VectorClock::Kind::kBlock, epoch.block) > epoch.phase);
    };
    return covers(acquired) ||
           ((bypasses_cache || (has_emptied_cache && has_a_ticket)) && covers(past_barrier));
  }
  void fence(bool within_block);
  /// At a barrier or a warp sync, each thread joins its clocks into one set, and then leaves with all of
  /// that.
  void join_into(ThreadClocks& joined) const;
  /// The same where only some of the block's threads meet, so that the count of barriers cannot stand for
  /// them.
  void arrive_into(ThreadClocks& joined) {
    join_into(joined);
    joined.acquired.raise(VectorClock::Kind::kThread, now.thread, now.time++);
  }
  void leave_with(const ThreadClocks& joined);
  uint64_t hash() const;
};

/// The locations that strong accesses write, each with the clocks that those writes released.
class SyncVariables {
 public:
  void clear() { variables_.clear(); }
  /// Numbers the strong writes to each location from 1. Any other access gets 0.
  uint32_t next_version(const Access& access) {
    return access.writes() && access.instruction->order != Order::kPlain
               ? ++variables_[access.location].issued
               : 0;
  }
  /// Call it when a write has become visible.
  void release(const Access& access, uint32_t block, const ScopedClocks& released, uint32_t version);
  /// Call it for each strong read.
  void acquire(const Access& access, ThreadClocks& thread) const;
  uint64_t hash() const;

 private:
  struct SyncVariable {
    VectorClock device;
    std::map<uint32_t, VectorClock> blocks;
    uint32_t issued = 0, landed = 0;
  };

  std::unordered_map<Word, SyncVariable> variables_;
};

}  // namespace pixelrace::emu
