#include <algorithm>

#include "cuda/emulator/warps/multiprocessor.hpp"

namespace pixelrace::emu {

void Multiprocessor::count_access(const Instruction& in, Space space, LaneMask lanes,
                                  const Offsets& offsets) {
  constexpr uint32_t kSectorBytes = 32, kBankBytes = 4, kBanks = 32;
  if (space == Space::kLocal || in.continues) return;
  const bool is_shared = space == Space::kShared;
  if (in.op == Op::kAtomic) (is_shared ? cost.shared_atomics : cost.atomics) += std::popcount(lanes);

  Offsets units{};
  auto* end = units.begin();
  for_each_lane(lanes, [&](int lane) { *end++ = offsets[lane] / (is_shared ? kBankBytes : kSectorBytes); });
  std::sort(units.begin(), end);
  end = std::unique(units.begin(), end);
  if (!is_shared) return void(cost.transactions += end - units.begin());
  std::array<uint32_t, kBanks> wanted{};
  for (const uint32_t word : std::span(units.begin(), end)) ++wanted[word % kBanks];
  cost.shared_transactions += std::ranges::max(wanted);
}

}  // namespace pixelrace::emu
