#include "cuda/emulator/warps/warp_executor.hpp"

#include <algorithm>
#include <functional>

#include "cuda/base/parallel.hpp"

namespace pixelrace::emu {
namespace {

constexpr uint32_t kResidentWarps = 16;
/// Kernels that need much for each thread get fewer multiprocessors.
constexpr size_t kResidentBytes = 256 << 20;
/// Below this a round is over before other cores would have begun.
constexpr size_t kWarpsWorthSharing = 48;
/// Each round counts as this many steps, so that a lone thread that spins uses up its budget in good time.
constexpr uint64_t kStepsOfARound = 32;

}  // namespace

size_t WarpExecutor::plan(Device& device, const Launch& launch, std::span<const uint64_t> traced,
                          Random& random) {
  launch.check();
  const Program& program = *launch.program;
  device.fill_constants(launch, constants_);
  broadcast(constants_, plan_.constants);
  plan_.launch = &launch;
  plan_.global = device.allocations();
  plan_.traced = traced;
  plan_.observer = observer;
  const bool knows_its_lane = std::ranges::any_of(program.specials, [](const Special& special) {
    return special.kind >= Special::Kind::kLane && special.kind < Special::Kind::kZero;
  });
  plan_.blocks_in_warp =
      program.cooperates || knows_its_lane ? 1 : std::max(kLanes / launch.block_threads(), 1U);
  plan_.warps_in_block = static_cast<uint32_t>(blocks_for(launch.block_threads(), kLanes));
  plan_.resident_blocks = std::max(kResidentWarps / (plan_.warps_in_block * plan_.blocks_in_warp), 1U);

  const size_t thread_bytes = (program.registers + 1) * sizeof(Word) + program.local_bytes;
  const size_t bytes = thread_bytes * kLanes * plan_.warps_in_block * plan_.resident_blocks;
  const size_t most = std::clamp<size_t>(kResidentBytes / bytes, 1, kMultiprocessors);
  const size_t used = std::min(most, blocks_for(launch.grid.count(), plan_.blocks_in_warp));
  multiprocessors_.resize(kMultiprocessors);
  for (size_t i = 0; i < most; ++i) multiprocessors_[i].prepare(plan_, random.bits(), i < used);
  return used;
}

void WarpExecutor::run(Device& device, const Launch& launch, uint64_t seed, Progress& progress,
                       std::span<const uint64_t> traced) {
  Random random(seed);
  std::array<Multiprocessor*, kMultiprocessors> all{};
  const std::span used = std::span(all).first(plan(device, launch, traced, random));
  for (size_t i = 0; i < used.size(); ++i) used[i] = &multiprocessors_[i];
  const auto total = [&](auto count) {
    uint64_t sum = 0;
    for (const Multiprocessor* each : used) sum += std::invoke(count, each);
    return sum;
  };
  const uint64_t blocks = launch.grid.count();
  const uint64_t budget = kStepsWithoutAnExit + kStepsForAWarp * blocks * plan_.warps_in_block;
  progress.begin_part(blocks);
  for (uint64_t next = 0, rounds = 0, exits = 0, last_exit = 0;; ++rounds) {
    const uint64_t dealt = next;
    for (uint32_t turn = 0; turn < plan_.resident_blocks; ++turn) {
      for (Multiprocessor* each : used)
        next += next < blocks && each->accept(next) ? plan_.blocks_in_warp : 0;
    }
    const size_t busy = total(&Multiprocessor::busy_warps);
    if (busy >= kWarpsWorthSharing) {
      parallel_each(used.size(), 1, [&](size_t i) { multiprocessors_[i].run_round(); });
    } else {
      for (Multiprocessor* each : used) each->run_round();
    }
    for (size_t i = 1; i < used.size(); ++i) std::swap(used[i], used[random.below(i + 1)]);
    for (Multiprocessor* each : used) each->report_reads(trace);
    for (Multiprocessor* each : used) each->land_late_stores(trace);
    for (Multiprocessor* each : used) each->end_round(trace, printed);
    if (busy == 0) break;

    const uint64_t steps = total(&Multiprocessor::steps) + rounds * kStepsOfARound;
    if (const uint64_t now = total(&Multiprocessor::exits); now != exits) {
      exits = now;
      last_exit = steps;
    }
    if (steps - last_exit > kStepsWithoutAnExit || steps > budget) report_overrun(used);
    progress.advance_part(next - dealt);
  }
  thread_instructions += total(&Multiprocessor::instructions);
}

void WarpExecutor::synchronize(Device& device, uint64_t seed, Progress& progress) {
  const std::vector<Launch> launches = device.take_launches();
  for (size_t i = 0; i < launches.size(); ++i) run(device, launches[i], seed + (i << 60), progress);
}

void WarpExecutor::report_overrun(std::span<Multiprocessor* const> used) const {
  std::optional<Waiter> first;
  for (const Multiprocessor* each : used) {
    const std::optional<Waiter> found = each->first_running_thread();
    if (found && (!first || found->thread < first->thread)) first = found;
  }
  const int line = first ? first->at->line : 0;
  throw KernelError(Verdict::kInconclusive,
                    {{Remark::Kind::kError, line,
                      first ? plan_.launch->name_of_thread(first->thread) +
                                  " was still looping here when the budget of steps ran out"
                            : "the budget of steps ran out in a loop around a barrier"},
                     {Remark::Kind::kHint, line, "See whether the loop can end, or give it less to do"}});
}

}  // namespace pixelrace::emu
