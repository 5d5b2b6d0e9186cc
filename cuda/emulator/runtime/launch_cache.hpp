// A timing loop repeats one launch on the same data. A launch does just the same each time that its arguments
// and the memory that it touches are the same, so its result is kept, and the third and later ones only copy
// that.
#pragma once

#include <list>

#include "cuda/emulator/checks/footprint.hpp"
#include "cuda/emulator/device/device.hpp"
#include "cuda/emulator/device/finding.hpp"

namespace pixelrace::emu {

struct TracedLaunch;

class LaunchCache {
 public:
  struct Result {
    Footprint::Pages footprint;
    std::vector<Finding> findings;
    /// This is null unless the run is recorded.
    std::shared_ptr<const TracedLaunch> trace;
  };

  explicit LaunchCache(Device& device) : device_(device) {}

  /// If the launch's result is known, writes that to memory and gives it.
  std::optional<Result> replay(const Launch& launch);
  /// Call it for a launch that has run straight after replay(), and has done nothing but read and write
  /// memory.
  void keep(const Launch& launch, const Result& result);

 private:
  /// These are hashes of a page's bytes and of its unwritten bits.
  struct PageState {
    size_t region, page;
    uint64_t bytes = 0, unwritten = 0;

    bool operator==(const PageState&) const = default;
  };
  struct Entry {
    Launch launch;
    /// It touched these pages the last time. They stood like this before the latest run, if they were hashed.
    std::vector<PageState> pages;
    bool is_hashed = false;
    std::optional<Result> result;
    /// These pages are as the launch left them, where that differs.
    std::map<std::pair<size_t, size_t>, std::vector<uint8_t>> changed;
    /// A launch whose data keep changing is hashed less and less often.
    uint64_t misses = 0;
  };

  std::list<Entry>::iterator find(const Launch& launch);
  std::span<uint8_t> bytes_of(size_t region, size_t page);
  std::vector<PageState> hashed(std::vector<PageState> pages);
  void keep_result(Entry& entry, const Result& result);

  Device& device_;
  /// The latest comes first.
  std::list<Entry> entries_;
};

}  // namespace pixelrace::emu
