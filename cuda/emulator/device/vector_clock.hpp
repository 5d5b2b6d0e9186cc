// Happens-before: what a thread knows to have come before its next instruction.
#pragma once

#include <memory>

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

inline uint64_t mixed(uint64_t a, uint64_t b = 0) {
  uint64_t z = (a + 0x9E3779B97F4A7C15U) * 0xBF58476D1CE4E5B9U;
  z = (z ^ z >> 29 ^ b) * 0x94D049BB133111EBU;
  return z ^ z >> 32;
}

/// A sparse vector clock. Copies share their nodes, in a Patricia trie, so that a lock can pass through a
/// thousand threads without each of them copying the history of all.
class VectorClock {
 public:
  enum class Kind : uint8_t {
    /// How many of its fences and warp syncs.
    kThread,
    /// How many of its barriers.
    kBlock,
    /// How many of the atomic or volatile writes to it.
    kPlace
  };

  uint32_t get(Kind kind, uint64_t id) const;
  void raise(Kind kind, uint64_t id, uint32_t count);
  void join(const VectorClock& other) {
    if (other.root_ != nullptr && other.root_ != root_) root_ = joined(root_, other.root_);
  }
  bool empty() const { return root_ == nullptr; }
  uint32_t size() const { return root_ == nullptr ? 0 : root_->leaves(); }
  /// Without the places, whose counts would tell apart orders of atomics that end alike.
  uint64_t hash() const { return root_ == nullptr ? 0 : root_->hash; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Node {
    /// A leaf has no `bit`. A fork's key is the part above its bit, which all its leaves share.
    uint64_t key, bit, hash;
    /// A fork's is the number of its leaves.
    uint32_t count;
    Tree low, high;

    uint32_t leaves() const { return bit == 0 ? 1 : count; }
  };

  static Tree joined(const Tree& a, const Tree& b);

  Tree root_;
};

/// When an access happened.
struct Epoch {
  uint32_t thread = 0, block = 0;
  /// As Clock counts them: the thread's time starts at 1, and its block's phase at 0.
  uint32_t time = 1, phase = 0;
};

/// A clock for each scope.
struct ScopedClocks {
  VectorClock block, device;

  void join(const ScopedClocks& other) {
    block.join(other.block);
    device.join(other.device);
  }
  uint64_t hash() const { return mixed(block.hash(), device.hash()); }
};

/// One thread's view of the clocks.
struct ThreadClocks {
  Epoch now;
  VectorClock known;
  /// From atomics and volatile reads. A fence turns it into knowledge.
  ScopedClocks pending_acquire;
  /// As of its last fence: what its atomics and volatile writes pass on.
  ScopedClocks released;
  bool has_fenced = false;

  /// Without any clock.
  bool follows_without_clock(const Epoch& epoch) const {
    return epoch.thread == now.thread || (epoch.block == now.block && epoch.phase < now.phase);
  }
  /// `bypasses_cache`: the access goes to memory itself, so it needs no fence after the atomic that told it.
  bool happens_after(const Epoch& epoch, bool bypasses_cache = false) const;

  /// Returns all that it knows, and starts a new time.
  VectorClock tick();
  void fence(bool within_block);
  /// Gathers what one thread brings to a barrier or a warp sync, and hands the whole to another.
  void add_to(ThreadClocks& meeting) const;
  void leave(const ThreadClocks& meeting);
  uint64_t hash() const;
};

}  // namespace pixelrace::emu
