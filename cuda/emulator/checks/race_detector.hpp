#pragma once

#include <deque>
#include <map>

#include "cuda/emulator/device/access.hpp"
#include "cuda/emulator/device/vector_clock.hpp"

namespace pixelrace::emu {

/// An earlier access that the present one conflicts with, and that nothing orders before it.
struct Conflict {
  uint32_t thread;
  const Instruction* instruction;
  uint8_t bytes;
  /// Atomics, and the volatile accesses of a fenced flag, may conflict.
  bool is_race;
};

/// Remembers the accesses to each eight bytes that a later one could still race with.
class RaceDetector {
 public:
  /// The first of a list of records. Whoever owns the memory keeps one for each eight bytes, starting at 0.
  using Head = uint32_t;

  void reset();
  /// Returns its conflicts, until the next call.
  const std::vector<Conflict>& record(Head& head, const Access& access, const ThreadClocks& thread);
  /// Whether the last access read bytes that no one had written.
  bool read_unwritten() const { return read_unwritten_; }
  void forget(Head head);

  /// An atomic or a volatile read learns what the last writes to its place released.
  void acquire(const Access& access, ThreadClocks& thread);
  /// Which of the atomic and volatile writes to its place the last access was, or 0.
  uint32_t version() const { return version_; }
  /// A write has reached memory.
  void release(const Access& access, uint32_t block, const ScopedClocks& released, uint32_t version);

  /// False once records were dropped that could have shown a race.
  bool is_complete() const { return is_complete_; }
  uint64_t hash() const;

 private:
  struct Record {
    Epoch epoch;
    const Instruction* instruction;
    uint32_t next, version;
    uint32_t place_hash;
    uint8_t bytes;
    bool synchronises;
  };

  /// A place that atomics or volatile accesses write.
  struct SyncVariable {
    VectorClock device;
    std::map<uint32_t, VectorClock> blocks;
    uint32_t issued = 0, landed = 0;
  };

  bool is_ordered(const Record& earlier, const Access& access, const ThreadClocks& thread) const;
  void unlink(uint32_t& link);
  static uint64_t hash_of(const Record& record);

  /// A vector would hold them twice while it grew.
  std::deque<Record> records_{1};
  uint32_t spare_ = 0, version_ = 0;
  uint64_t records_hash_ = 0;
  std::unordered_map<Word, SyncVariable> variables_;
  std::vector<Conflict> conflicts_;
  bool is_complete_ = true, read_unwritten_ = false;
};

}  // namespace pixelrace::emu
