// What a launch asks of a GPU, counted by an observer of the WarpExecutor.
#pragma once

#include <tbb/combinable.h>

#include "cuda/emulator/warps/observer.hpp"

namespace pixelrace::emu {

struct Cost {
  uint64_t atomics = 0, shared_atomics = 0, transactions = 0, shared_transactions = 0, divergent_branches = 0;

  bool operator==(const Cost&) const = default;
};

struct CostFacts {
  /// JSON and CSV use this key.
  const char* key;
  const char* label;
  const char* help;
  uint64_t Cost::*count;
};

// clang-format off
inline constexpr auto kCostFacts = std::to_array<CostFacts>({
    {"atomics", "global atomics", "One for each thread that does one in global memory.", &Cost::atomics},
    {"shared_atomics", "shared atomics", "The same in shared memory, where they are far cheaper.", &Cost::shared_atomics},
    {"transactions", "memory transactions",
     "One for each 32-byte sector of global memory that an access of a warp touches. Caches are left out.", &Cost::transactions},
    {"shared_transactions", "shared transactions",
     "One for each access of a warp to shared memory, and more where lanes want different words of one bank.", &Cost::shared_transactions},
    {"divergent_branches", "divergent branches", "Branches at which the lanes of a warp went different ways.", &Cost::divergent_branches}});
// clang-format on

class CostCounter final : public WarpObserver {
 public:
  void on_access(const Instruction& access, Space space, LaneMask lanes, const LaneOffsets& offsets) override;
  void on_divergence() override { ++costs_.local().divergent_branches; }
  Cost total();

 private:
  tbb::combinable<Cost> costs_;
};

}  // namespace pixelrace::emu
