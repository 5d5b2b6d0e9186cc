// What a LockstepExecutor and its GridExecutor tell each other.
#include "cuda/emulator/explore/lockstep/lockstep_executor.hpp"

namespace pixelrace::emu {
namespace {

/// So many blocks are explained in full, even if they only repeat a fault, since they may show more of it.
constexpr uint64_t kBlocksAlwaysExplained = 4;

}  // namespace

void LockstepExecutor::run_proven_blocks() {
  if (explained_blocks >= explained_before_ + kBlocksAlwaysExplained) share_findings();
  const uint64_t next = tries_warps_first ? grid_.run_from(started_blocks_) : started_blocks_;
  blocks_left_ -= next - started_blocks_;
  changes_ += next - started_blocks_;
  first_seen_block_ = started_blocks_ = next;
  has_stored = has_stored || grid_.has_stored;
  if (has_launch_ended()) grid_.add_reached(reached[0]);
  // The table has all that the checks know of global memory, in less room.
  for_each_check([](Check& check) { check.on_launch(0); });
  recalled_.clear();
}

void LockstepExecutor::share_findings() {
  KnownFaults& known = grid_.state.known;
  known.races.clear();
  for (const Finding& finding : std::get<RaceDetector>(own_checks_).findings)
    known.races.push_back(finding.race.value());
  known.has_all_races = known.races.size() == RaceDetector::kMostRaces;
  known.has_a_cached_write = !std::get<ReadOnlyCache>(own_checks_).findings.empty();
  known.has_a_barrier_mismatch = mismatch_.has_value();
  for (const auto& [instruction, use] : uses_) known.uses.insert(instruction);

  for (const auto& [store, origin] : stored_origins_) {
    if (!known.origins.contains(store)) known.origins[store] = origins_.any_like(origin);
  }
}

void LockstepExecutor::store_unwritten(const Instruction& in, Unwritten stored) {
  constexpr size_t kMostKinds = 4096;
  if (stored_origins_.size() < kMostKinds) stored_origins_.try_emplace({&in, stored.bits}, stored.origin);
}

void LockstepExecutor::approach(const Thread& thread, const Access& access) {
  if (first_seen_block_ == 0) return;
  const size_t region = far_region_of(access.address);
  uint8_t& recalled = recalled_.at(2 * region, device_.allocations()[region].bytes().size(), access.offset);
  if ((recalled & 1) == 0) recall(thread, access, true);
  if ((recalled & 2) == 0 && access.writes()) recall(thread, access, false);
  recalled |= access.writes() ? 3 : 1;
}

void LockstepExecutor::touch(const Thread& thread, const Access& access, uint32_t version) {
  const auto region = static_cast<uint32_t>(far_region_of(access.address));
  const Instruction& in = *access.instruction;
  const Epoch& now = thread.clocks.now;
  grid_.state.table.add({{static_cast<int64_t>(access.offset), now.thread},
                         &in,
                         region,
                         touch_of(in, access.only_reads),
                         is_strong(in, thread.clocks.has_fenced)},
                        {now.time, now.phase, version});
  AccessTrace* trace = grid_.state.trace;
  if (trace == nullptr) return;
  const AccessRun run = run_of(*launch().program, in, region, access.offset, now.thread);
  if (in.writes()) trace->writes.add(run);
  if (is_sampled(launch(), now.block)) trace->add_sample(run);
}

void LockstepExecutor::recall(const Thread& thread, const Access& access, bool of_writes) {
  const auto region = static_cast<uint32_t>(far_region_of(access.address));
  const AccessTable& table = grid_.state.table;
  for (auto [range, moment] : table.accesses_at(region, access.offset, of_writes)) {
    const uint32_t block = range.stretch.thread / launch().block_threads();
    if (block >= first_seen_block_) continue;
    const auto offset = static_cast<size_t>(range.stretch.offset);
    const Word address = far_address(region) + offset;
    const Access earlier{range.instruction, Space::kGlobal, address, address};
    // Without times, one strong write stands for all so far, and whoever reads the place next has seen them.
    if (!table.keeps_times() && (moment.version = sync_variables_.next_version(earlier)) > 0)
      sync_variables_.release(earlier, block, {}, moment.version);
    const ThreadClocks clocks{.now = {range.stretch.thread, block, moment.time, moment.phase},
                              .has_fenced = range.is_strong};
    const AccessEvent event{earlier,
                            clocks,
                            thread.memory,
                            size_t{2} * region,
                            device_.allocations()[region].bytes().size(),
                            offset,
                            moment.version,
                            false};
    for_each_check([&](auto& check) { check.on_earlier_access(event); });
  }
}

}  // namespace pixelrace::emu
