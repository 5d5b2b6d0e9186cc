#include "cuda/emulator/checks/cost.hpp"

#include <algorithm>
#include <span>

namespace pixelrace::emu {

void CostCounter::on_access(const Instruction& access, Space space, LaneMask lanes,
                            const LaneOffsets& offsets) {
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

Cost CostCounter::total() {
  Cost sum;
  costs_.combine_each([&](const Cost& part) {
    for (const CostFacts& facts : kCostFacts) sum.*facts.count += part.*facts.count;
  });
  return sum;
}

}  // namespace pixelrace::emu
