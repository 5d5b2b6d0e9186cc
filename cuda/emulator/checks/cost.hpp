// What a launch asks of a GPU, counted by an observer of the WarpExecutor.
#pragma once

#include <tbb/combinable.h>

#include <algorithm>
#include <span>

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
  void on_access(const Instruction& access, Space space, LaneMask lanes,
                 const LaneOffsets& offsets) override {
    constexpr uint32_t kSectorBytes = 32, kBankBytes = 4, kBanks = 32;
    if (space == Space::kLocal || access.continues) return;
    Cost& cost = costs_.local();
    const bool is_shared = space == Space::kShared;
    if (access.op == Op::kAtomic) (is_shared ? cost.shared_atomics : cost.atomics) += std::popcount(lanes);

    LaneOffsets units{};
    auto* end = units.begin();
    for_each_lane(lanes, [&](int lane) { *end++ = offsets[lane] / (is_shared ? kBankBytes : kSectorBytes); });
    std::sort(units.begin(), end);
    end = std::unique(units.begin(), end);
    if (!is_shared) return void(cost.transactions += end - units.begin());
    std::array<uint32_t, kBanks> wanted{};
    for (const Word word : std::span(units.begin(), end)) ++wanted[word % kBanks];
    cost.shared_transactions += std::ranges::max(wanted);
  }
  void on_divergence() override { ++costs_.local().divergent_branches; }
  Cost total() {
    Cost sum;
    costs_.combine_each([&](const Cost& part) {
      for (const CostFacts& facts : kCostFacts) sum.*facts.count += part.*facts.count;
    });
    return sum;
  }

 private:
  tbb::combinable<Cost> costs_;
};

}  // namespace pixelrace::emu
