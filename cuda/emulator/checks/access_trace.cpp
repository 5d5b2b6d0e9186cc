#include "cuda/emulator/checks/access_trace.hpp"

namespace pixelrace::emu {

void AccessRuns::append(const AccessRuns& more) {
  constexpr size_t kRunsToLookBack = 8;
  for (const AccessRun& run : more.list) {
    const std::span recent = std::span(list).last(std::min(list.size(), kRunsToLookBack));
    const auto part = std::ranges::find_if(recent, [&](const AccessRun& other) {
      return other.offset + other.bytes == run.offset && other.bytes + run.bytes <= UINT8_MAX &&
             std::tie(other.thread, other.region, other.line, other.stride, other.count, other.op) ==
                 std::tie(run.thread, run.region, run.line, run.stride, run.count, run.op);
    });
    part != recent.end() ? void(part->bytes += run.bytes) : push(run);
  }
  is_cut = is_cut || more.is_cut;
}

bool is_sampled(const Launch& launch, uint64_t block) {
  const uint64_t across = launch.grid.sides[0], middle = (launch.grid.sides[1] - 1) / 2 * across + across / 2;
  return block == 0 || block == middle || block == across || block == middle + across;
}

}  // namespace pixelrace::emu
