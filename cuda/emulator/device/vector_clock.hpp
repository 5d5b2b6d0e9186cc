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
    /// The component counts a thread's fences and warp syncs.
    kThread,
    /// It counts a block's barriers.
    kBlock,
    /// It counts the atomic and volatile writes to one location.
    kLocation,
    /// It counts the writes that had landed by the last fence: of the device for id 0, or else of block id
    /// - 1.
    kFence
  };

  uint32_t get(Kind kind, uint64_t id) const;
  void raise(Kind kind, uint64_t id, uint32_t count);
  void join(const VectorClock& other) {
    if (other.root_ != nullptr && other.root_ != root_) root_ = joined(root_, other.root_);
  }
  bool empty() const { return root_ == nullptr; }
  uint32_t size() const { return root_ == nullptr ? 0 : root_->leaves(); }
  /// The hash leaves out the locations and the fences, whose counts would tell apart orders of atomics that
  /// end alike.
  uint64_t hash() const { return root_ == nullptr ? 0 : root_->hash; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Node {
    /// A leaf has no `bit`. A fork's key is the part above its bit, which all its leaves share.
    uint64_t key, bit, hash;
    /// In a fork, this is the number of its leaves.
    uint32_t count;
    Tree low, high;

    uint32_t leaves() const { return bit == 0 ? 1 : count; }
  };

  static Tree joined(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace pixelrace::emu
