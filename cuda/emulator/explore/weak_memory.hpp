// The memory model. In the PTX ISA manual's Memory Consistency Model, an access need not agree with other
// threads' accesses to other locations until fences or a barrier order them. That holds for atomics too,
// which are relaxed. We model it with two relaxations:
// - A store may be held in a store buffer, and land later. Its own thread reads it at once, and a fence or a
//   barrier lands it. Stores to different locations land in any order, as in SPARC's partial store order. An
//   atomic whose result no one reads may be held too, and then takes effect as it lands.
// - A load may be stale, and so may an atomic that changes nothing. It may miss writes that its thread has
// not
//   seen, unless they happen before it. If it bypasses the cache, it misses none that landed before a
//   sequentially consistent fence which happens before it.
// The manual allows more, such as a load that overtakes a later store, which we never try.
#pragma once

#include "cuda/emulator/device/address_space.hpp"
#include "cuda/emulator/device/happens_before.hpp"

namespace pixelrace::emu {

/// A store, or an atomic's write.
struct Write {
  Access access;
  Word value;
  Epoch epoch;
  /// Which of its thread's writes it is, from 1.
  uint32_t number;
  /// When the write lands, SyncVariables::release is given these two.
  uint32_t version;
  ScopedClocks released;
  /// Some load may want the value that this write replaces.
  bool keeps_history;
  /// The write has not landed, but a fence has shown it to the rest of its block.
  bool is_seen_in_block = false;
  Unwritten unwritten;
  /// A held atomic has its operands here, and `value` is only what it would have left at the time.
  std::optional<std::pair<Word, Word>> operands;

  bool is_visible_to(const Epoch& reader) const {
    return reader.thread == epoch.thread || (is_seen_in_block && reader.block == epoch.block);
  }
};

struct Loaded {
  Word value;
  Unwritten unwritten;
};

class WeakMemory {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void landed(const Write& write, bool changed, bool was_held) = 0;
  };

  explicit WeakMemory(Observer& observer) : observer_(observer) {}
  void reset();
  /// A new launch sees all that came before it.
  void forget_history() { histories_.clear(); }

  /// Gives what a load reads if it misses the last `staleness` writes.
  Loaded peek(const Access& access, const Epoch& reader, int staleness = 0) const;
  /// How many writes a read may miss: those that neither its thread nor any access before it has seen.
  int max_staleness(const Access& access, const ThreadClocks& reader) const;
  void note_read(const Access& access, const Epoch& reader, int staleness);

  /// Call it before a read. No one can know what a held atomic leaves until it lands, and one of block scope
  /// must not pass another of its block.
  void land_atomics_before(const Access& access, const Epoch& reader) {
    land_all([&](const Write& write) {
      return write.operands && write.access.overlaps(access) &&
             (write.is_visible_to(reader) ||
              (access.instruction->within_block && write.epoch.block == reader.block));
    });
  }
  /// Counts the writes that a stale read could miss.
  uint32_t landings() const { return landings_; }

  void hold(const Write& write);
  /// Held writes to the same bytes that its thread can see land first.
  void land(const Write& write);
  void land_held(size_t index);
  template <class Test>
  void land_all(const Test& test) {
    // Landing one may land earlier ones too, but never a later one.
    for (size_t left = store_buffer_.size(); left > 0; --left) {
      if (test(store_buffer_[store_buffer_.size() - left])) land_held(store_buffer_.size() - left);
    }
  }
  /// The store buffers of all threads are one list, with the oldest write first.
  std::vector<Write>& held() { return store_buffer_; }
  const std::vector<Write>& held() const { return store_buffer_; }

  uint64_t hash() const;

 private:
  /// A stale load could still miss the write that replaced this value.
  struct OldValue {
    uint8_t bytes;
    Loaded before;
    uint32_t landing;
    /// The first of these is the write itself.
    std::vector<Epoch> seen_by;
  };
  using History = std::vector<OldValue>;

  const History* history_of(const Access& access) const;
  void apply(const Write& write, bool was_held);

  Observer& observer_;
  std::vector<Write> store_buffer_;
  std::unordered_map<Word, History> histories_;
  uint64_t bytes_hash_ = 0;
  uint32_t landings_ = 0;
};

}  // namespace pixelrace::emu
