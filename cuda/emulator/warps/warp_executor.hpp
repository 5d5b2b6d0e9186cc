// Runs a whole launch fast, on all cores, with the races of a GPU.
//
// Time passes in rounds. In each, the multiprocessors run side by side and only read global memory. Then
// their stores and atomics land, in an order that the seed picks. So nothing really races, and a seed gives
// the same bytes on any number of cores. A plain store lands one round late, unless its warp waits for it.
#pragma once

#include "cuda/base/progress.hpp"
#include "cuda/emulator/warps/multiprocessor.hpp"

namespace pixelrace::emu {

class WarpExecutor {
 public:
  /// A launch is given up if this many warp instructions pass in which no thread ends,
  static constexpr uint64_t kStepsWithoutAnExit = 1 << 25;
  /// or if it takes this many for each warp on top of that.
  static constexpr uint64_t kStepsForAWarp = 1 << 16;

  /// Runs the launches that wait in one of the device's streams, or in all. Throws KernelError if a kernel
  /// faults, hangs or is given up.
  void synchronize(Device& device, uint64_t seed, Progress& progress);
  /// Runs one launch at once. The accesses of the `traced` threads, which must be sorted, are added to
  /// `trace`. Tracing changes no result.
  void run(Device& device, const Launch& launch, uint64_t seed, Progress& progress,
           std::span<const uint64_t> traced = {});

  /// These grow with each run, until the caller clears them.
  std::string printed;
  std::vector<TracedAccess> trace;
  uint64_t thread_instructions = 0;
  /// Without an observer, a run does no work for one.
  WarpObserver* observer = nullptr;

 private:
  static constexpr size_t kMultiprocessors = 32;

  /// Returns how many multiprocessors the launch uses.
  size_t plan(Device& device, const Launch& launch, std::span<const uint64_t> traced, Random& random);
  [[noreturn]] void report_overrun(std::span<Multiprocessor* const> used) const;

  LaunchPlan plan_;
  std::vector<Word> constants_;
  std::vector<Multiprocessor> multiprocessors_;
};

}  // namespace pixelrace::emu
