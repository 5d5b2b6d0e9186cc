#include "cuda/emulator/device/happens_before.hpp"

namespace pixelrace::emu {

void ThreadClocks::fence(bool within_block) {
  has_fenced = true;
  has_emptied_cache = has_emptied_cache || !within_block;
  acquired.join(pending_acquire.block);
  if (!within_block) acquired.join(pending_acquire.device);
  released.block = acquired;
  released.block.raise(VectorClock::Kind::kThread, now.thread, now.time++);
  released.block.raise(VectorClock::Kind::kBlock, now.block, now.phase);
  if (!within_block) released.device = released.block;
}

/// A fence before a barrier thus releases through another thread's atomic after it, as it does on a GPU.
void ThreadClocks::join_into(ThreadClocks& joined) const {
  joined.acquired.join(acquired);
  joined.acquired.join(pending_acquire.block);
  joined.pending_acquire.device.join(pending_acquire.device);
  joined.released.device.join(released.device);
  joined.past_barrier.join(past_barrier);
  joined.has_fenced = joined.has_fenced || has_fenced;
  joined.has_a_ticket = joined.has_a_ticket || has_a_ticket;
  joined.has_polled = joined.has_polled || has_polled;
  joined.has_read_an_atomic = joined.has_read_an_atomic || has_read_an_atomic;
}

void ThreadClocks::leave_with(const ThreadClocks& joined) {
  acquired = released.block = joined.acquired;
  pending_acquire = joined.pending_acquire;
  released.device = joined.released.device;
  past_barrier = joined.past_barrier;
  has_fenced = joined.has_fenced;
  has_a_ticket = joined.has_a_ticket;
  has_polled = joined.has_polled;
  has_read_an_atomic = joined.has_read_an_atomic;
}

uint64_t ThreadClocks::hash() const {
  return mixed(
      mixed(acquired.hash() + 3 * past_barrier.hash(), pending_acquire.hash()),
      mixed(released.hash(), uint64_t{now.time} << 32 | now.phase << 2 |
                                 (has_emptied_cache && has_a_ticket ? 2 : 0) | (has_fenced ? 1 : 0)));
}

void SyncVariables::release(const Access& access, uint32_t block, const ScopedClocks& released,
                            uint32_t version) {
  const auto found = variables_.empty() ? variables_.end() : variables_.find(access.location);
  if (found == variables_.end()) return;
  SyncVariable& variable = found->second;
  // An atomic continues the release sequence of the writes before it. A store starts a new one.
  if (access.instruction->op == Op::kStore) {
    variable.device = {};
    variable.blocks.clear();
  }
  if (version == 0) return;
  variable.landed = greater(variable.landed, version);
  if (!access.instruction->within_block) variable.device.join(released.device);
  if (!released.block.empty()) variable.blocks[block].join(released.block);
}

void SyncVariables::acquire(const Access& access, ThreadClocks& thread) const {
  const auto found = variables_.find(access.location);
  if (found == variables_.end()) return;
  const SyncVariable& variable = found->second;
  thread.acquired.raise(VectorClock::Kind::kLocation, access.location, variable.landed);
  if (!access.instruction->within_block) thread.pending_acquire.device.join(variable.device);
  if (const auto own = variable.blocks.find(thread.now.block); own != variable.blocks.end())
    thread.pending_acquire.block.join(own->second);
}

uint64_t SyncVariables::hash() const {
  uint64_t sum = 0;
  for (const auto& [location, variable] : variables_) {
    if (!variable.device.empty()) sum += mixed(location, variable.device.hash());
    for (const auto& [block, clock] : variable.blocks) sum += mixed(mixed(location, block), clock.hash());
  }
  return sum;
}

}  // namespace pixelrace::emu
