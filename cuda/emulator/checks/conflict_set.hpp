#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

/// These are the bytes on which threads have conflicted in any schedule so far. The order of all other
/// accesses cannot matter, so the search branches at these alone. That is its partial-order reduction, and it
/// is sound once a whole search has found no new byte.
class ConflictSet {
 public:
  struct Bytes {
    uint8_t conflicting = 0;
    /// One of the conflicting accesses only reads.
    bool may_be_stale = false;
  };

  /// Gives what was known before the present run.
  Bytes at(size_t launch, Word address) const {
    if (known_.empty()) return {};
    const auto found = known_.find(key_of(launch, address));
    return found == known_.end() ? Bytes() : found->second;
  }
  void note(size_t launch, Word address, Bytes bytes) {
    const Bytes before = at(launch, address);
    if ((bytes.conflicting & ~before.conflicting) == 0 && (before.may_be_stale || !bytes.may_be_stale))
      return;
    merge(new_[key_of(launch, address)], bytes);
  }

  /// Reads of a buffer that the launch never writes need no record. Returns whether this access does.
  bool is_worth_recording(size_t launch, size_t region, bool writes) {
    if (uses_.size() <= launch) uses_.resize(launch + 1);
    if (uses_[launch].size() <= region) uses_[launch].resize(region + 1);
    Use& use = uses_[launch][region];
    missed_reads_ = missed_reads_ || (writes && use == Use::kRead);
    return (use = writes || use == Use::kWritten ? Use::kWritten : Use::kRead) == Use::kWritten;
  }

  /// Call it between runs. Returns whether the last one found anything new.
  bool learn() {
    const bool has_new_conflicts = std::exchange(missed_reads_, false) || !new_.empty();
    for (const auto& [key, bytes] : new_) merge(known_[key], bytes);
    new_.clear();
    return has_new_conflicts;
  }

 private:
  enum class Use : uint8_t { kNone, kRead, kWritten };

  static Word key_of(size_t launch, Word address) {
    return address >> 3 ^ Word { launch } << 61;
  }
  static void merge(Bytes& into, Bytes more) {
    into = {static_cast<uint8_t>(into.conflicting | more.conflicting),
            into.may_be_stale || more.may_be_stale};
  }

  std::unordered_map<Word, Bytes> known_, new_;
  std::vector<std::vector<Use>> uses_;
  bool missed_reads_ = false;
};

}  // namespace pixelrace::emu
