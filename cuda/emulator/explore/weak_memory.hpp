// Memory as weak as PTX allows, in the two ways that bite: a store may land late, and a plain load may be
// stale.
#pragma once

#include "cuda/emulator/checks/race_detector.hpp"

namespace pixelrace::emu {

/// A store, or an atomic's write.
struct Write {
  Access access;
  Word value;
  Epoch epoch;
  /// Which of its thread's writes it is, from 1.
  uint32_t number;
  /// For the race detector, once it lands.
  uint32_t version;
  ScopedClocks released;
  bool keeps_history;
  /// It has not landed, but a fence has shown it to the rest of its block.
  bool is_seen_in_block = false;

  bool is_visible_to(const Epoch& reader) const {
    return reader.thread == epoch.thread || (is_seen_in_block && reader.block == epoch.block);
  }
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

  /// What the reader gets if it misses the last `staleness` writes.
  Word peek(const Access& access, const Epoch& reader, int staleness = 0) const;
  /// How many writes a plain load may miss: those that it has not seen, nor anyone that it follows.
  int max_staleness(const Access& access, const ThreadClocks& reader) const;
  void note_read(const Access& access, const Epoch& reader, int staleness);

  void hold(const Write& write);
  /// Whatever its thread must see before it lands first.
  void land(const Write& write);
  void land_held(size_t index);
  template <class Test>
  void land_all(const Test& test) {
    // Landing one may land earlier ones too, but never a later one.
    for (size_t left = held_.size(); left > 0; --left) {
      if (test(held_[held_.size() - left])) land_held(held_.size() - left);
    }
  }
  /// Oldest first.
  std::vector<Write>& held() { return held_; }
  const std::vector<Write>& held() const { return held_; }

  uint64_t hash() const;

 private:
  /// A write that a stale load could still miss.
  struct OldValue {
    uint8_t bytes;
    Word before;
    /// The writer first.
    std::vector<Epoch> seen_by;
  };
  using History = std::vector<OldValue>;

  const History* history_of(const Access& access) const;
  void apply(const Write& write, bool was_held);

  Observer& observer_;
  std::vector<Write> held_;
  std::unordered_map<Word, History> histories_;
  uint64_t bytes_hash_ = 0;
};

}  // namespace pixelrace::emu
