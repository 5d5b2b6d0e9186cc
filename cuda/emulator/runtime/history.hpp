// The footprints of the work that the host has not yet waited for, page by page. As in FastTrack, a later
// access replaces those that it is ordered after, so a loop of launches takes no more memory than one.
#pragma once

#include <deque>
#include <functional>

#include "cuda/emulator/checks/footprint.hpp"
#include "cuda/emulator/runtime/observer.hpp"
#include "cuda/emulator/runtime/streams.hpp"

namespace pixelrace::emu {

/// A region and a page of it.
using PageKey = std::pair<size_t, size_t>;

/// A launch, a copy or a callback in a stream.
struct Work {
  /// This is such as "the launch of blur" or "cudaMemcpy".
  std::string name;
  Site site;
  Tick tick;
  StreamClock after;
  /// It has a fence, so its atomics may pass on more than their own values.
  bool has_a_fence = false;
  std::vector<PageKey> pages;
  /// It counts as writing its buffer, since nothing may use that beside it, but changes no byte.
  bool only_claims = false;
  /// A recording knows it by this number.
  std::optional<size_t> moment;

  StreamClock end() const {
    StreamClock clock = after;
    clock.raise(tick);
    return clock;
  }
};
using WorkPtr = std::shared_ptr<Work>;

class History {
 public:
  struct Entry {
    WorkPtr work;
    Touch touch;
    int line;
    PageBytes bytes;
  };
  /// Two pieces of work race, first on this byte.
  struct Conflict {
    WorkPtr earlier;
    Touch earlier_touch;
    int earlier_line;
    Footprint::Key later;
    size_t offset;
    /// All their common bytes are these, as in Finding::ranges.
    std::vector<std::pair<Word, size_t>> ranges;
  };

  /// Gives one conflict for each earlier call and buffer. Work whose flag this one has read joins its
  /// `after`.
  std::vector<Conflict> add(const WorkPtr& work, Footprint::Pages footprint);
  std::span<const Entry> at(PageKey page) const;
  /// Forgets the work up to these ticks, and calls `changed` with each of its pages.
  void forget(const StreamClock& awaited, const std::function<void(PageKey)>& changed);
  void forget_region(size_t region);

 private:
  void follow_flags(Work& work, const Footprint::Pages& footprint) const;

  std::map<PageKey, std::vector<Entry>> pages_;
  /// These are in the order of their ticks. Work that has been replaced everywhere has expired.
  std::map<StreamId, std::deque<std::weak_ptr<Work>>> pending_;
};

}  // namespace pixelrace::emu
