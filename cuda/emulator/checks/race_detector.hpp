// Finds the races that race_rules.hpp defines.
//
// As in FastTrack (Flanagan and Freund, 2009), each earlier access is kept as an epoch, which is compared
// with the vector clock of the present thread.
#pragma once

#include "cuda/emulator/checks/access_trace.hpp"
#include "cuda/emulator/checks/check.hpp"
#include "cuda/emulator/checks/conflict_set.hpp"

namespace pixelrace::emu {

class RaceDetector final : public Check {
 public:
  /// It reports no more pairs of lines than this.
  static constexpr size_t kMostRaces = 32;

  void on_launch(size_t index) override;
  void on_access(const AccessEvent& event) override {
    if (event.access.space != Space::kGlobal || conflicts == nullptr ||
        conflicts->is_worth_recording(launch_, event.buffer, event.access.writes()))
      record(event);
  }
  void on_earlier_access(const AccessEvent& event) override { push(record_of(event), heads_.at(event)); }
  void on_block_end(size_t buffer) override;

  /// It is false once the run has dropped records that could have shown a race.
  bool is_complete() const { return is_complete_; }
  /// Only a search needs it, so it is 0 without `conflicts`.
  uint64_t hash() const { return hash_; }

  /// If this is set, every conflict is noted in it, whether that is a race or not.
  ConflictSet* conflicts = nullptr;
  /// Races among these threads, which must be sorted, come first in the findings. Their records are dropped
  /// last.
  std::span<const uint32_t> preferred_threads;
  /// If this is set, it gets all the bytes of global memory on which there are races.
  AccessTrace* trace = nullptr;

 private:
  /// An access that a later one could still race with. Those to the same eight bytes form a linked list.
  struct Record {
    Epoch epoch;
    const Instruction* instruction;
    uint32_t next, version;
    uint32_t location_hash;
    uint8_t bytes;
    /// An atomic, a volatile load, or a volatile store after a fence.
    bool is_strong;
    bool may_be_stale;
  };

  /// One vector would hold the records twice while it grew. The first is no record, so that 0 can end a list.
  class Records {
   public:
    Record& operator[](uint32_t index) { return chunks_[index / kChunk][index % kChunk]; }
    uint32_t size() const { return size_; }
    void grow() {
      if (size_ / kChunk == chunks_.size()) chunks_.emplace_back(kChunk);
      (*this)[size_++].next = 0;
    }
    void clear() {
      chunks_.resize(std::min<size_t>(chunks_.size(), 1));
      size_ = 1;
    }

   private:
    static constexpr uint32_t kChunk = 1024;
    std::vector<std::vector<Record>> chunks_;
    uint32_t size_ = 1;
  };

  static Record record_of(const AccessEvent& event);
  void record(const AccessEvent& event);
  void push(const Record& record, uint32_t& head);
  static bool happens_before(const Record& earlier, const AccessEvent& event);
  void note_conflict(const Record& earlier, const Record& now, const AccessEvent& event);
  void report(const Record& earlier, const AccessEvent& event);
  static Finding finding_for(const Race& race, const AccessEvent& event);
  void unlink(uint32_t& link);
  static uint64_t hash_of(const Record& record);

  /// Each cell is the index of its list's first record, or 0.
  Shadow<uint32_t> heads_;
  Records records_;
  uint32_t free_list_ = 0;
  size_t launch_ = 0;
  uint64_t hash_ = 0;
  bool is_complete_ = true;
};

}  // namespace pixelrace::emu
