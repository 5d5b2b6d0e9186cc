#include "cuda/emulator/warps/multiprocessor.hpp"

#include <algorithm>

#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kWritesInARound = 256;
/// A warp stalls for one round in this many, so that warps drift apart.
constexpr uint32_t kStallOdds = 4;
/// A block runs for this many steps before the round moves on.
constexpr uint64_t kStepsInASlice = 4096;

template <class T>
void make_room(std::vector<T>& array, size_t count, bool is_used) {
  array.reserve(count);
  if (is_used) array.assign(count, T{});
}

template <size_t kBytes>
void scatter(uint8_t* data, std::span<const std::pair<Word, Word>> stores) {
  // The lanes go backwards, because when several store to one address an H100 keeps the first lane's value.
  for (auto store = stores.rbegin(); store != stores.rend(); ++store)
    std::memcpy(data + store->first, &store->second, kBytes);
}

}  // namespace

void Multiprocessor::prepare(const LaunchPlan& plan, uint64_t seed, bool is_used) {
  const Launch& launch = *plan.launch;
  const Program& program = *launch.program;
  const size_t warp_count = size_t{plan.resident_blocks} * plan.warps_in_block;
  plan_ = &plan;
  random_ = Random(seed);
  steps = instructions = exits = busy_blocks_ = fresh_.count = late_.count = 0;

  failure_ = nullptr;
  reads_.clear();
  printed_.clear();
  fresh_.writes.resize(kWritesInARound);
  late_.writes.resize(kWritesInARound);
  make_room(blocks_, plan.resident_blocks, is_used);
  make_room(warps_, warp_count, is_used);
  make_room(registers_, warp_count * program.registers, is_used);
  make_room(local_, warp_count * kLanes * program.local_bytes, is_used);
  make_room(shared_, plan.resident_blocks * launch.shared_bytes(), is_used);
  for (size_t index = 0; is_used && index < warp_count; ++index) {
    const size_t block = index / plan.warps_in_block;
    Warp& warp = warps_[index];
    blocks_[block].warps = std::span(warps_).subspan(block * plan.warps_in_block, plan.warps_in_block);
    warp.registers = registers_.data() + index * program.registers;
    warp.constants = plan.constants.data();
    warp.memory = {&launch, plan.global, shared_.data() + block * launch.shared_bytes(),
                   local_.data() + index * kLanes * program.local_bytes};
    warp.first_thread = static_cast<uint32_t>(index % plan.warps_in_block * kLanes);
    warp.set_lane_specials(launch, warp.first_thread);
  }
}

bool Multiprocessor::accept(uint64_t first) {
  if (busy_blocks_ == blocks_.size()) return false;
  Block& block = *std::ranges::find(blocks_, false, &Block::is_busy);
  block.is_busy = block.is_new = true;
  block.warps[0].first_block = first;
  ++busy_blocks_;
  return true;
}

uint64_t Multiprocessor::thread_of(const Warp& warp, int lane) const {
  const uint32_t threads = plan_->launch->block_threads();
  if (plan_->blocks_in_warp == 1) return warp.first_block * threads + warp.first_thread + lane;
  return (warp.first_block + warp.places[lane / threads]) * threads + lane % threads;
}

void Multiprocessor::start(Block& block) {
  const Launch& launch = *plan_->launch;
  const uint32_t threads = launch.block_threads();
  const auto blocks_in_warp = static_cast<uint32_t>(
      std::min<uint64_t>(plan_->blocks_in_warp, launch.grid.count() - block.warps[0].first_block));
  std::fill_n(block.warps[0].memory.shared, launch.shared_bytes(), kUnwrittenByte);
  for (Warp& warp : block.warps) {
    warp.first_block = block.warps[0].first_block;
    for (uint32_t place = 0; place < blocks_in_warp && plan_->blocks_in_warp > 1; ++place) {
      warp.places[place] = static_cast<uint8_t>(place);
      std::swap(warp.places[place], warp.places[random_.below(place + 1)]);
    }
    warp.alive = first_lanes(blocks_in_warp * threads - warp.first_thread);
    warp.groups[0] = {0, warp.alive, Wait::kNone};
    warp.group_count = 1;
    warp.fresh = warp.late = warp.traced = 0;
    for (const Special& special : launch.program->specials) {
      if (special.kind != Special::Kind::kBlockIndex && special.kind != Special::Kind::kZero) continue;
      LaneRow& row = warp.registers[special.slot];
      row.fill(launch.value_of(special, warp.first_block, 0));
      for (uint32_t place = 0; place < blocks_in_warp && plan_->blocks_in_warp > 1; ++place)
        std::fill_n(&row[place * threads], threads,
                    launch.value_of(special, warp.first_block + warp.places[place], 0));
    }
    if (plan_->traced.empty()) continue;
    warp.stores = {};
    for_each_lane(warp.alive, [&](int lane) {
      if (std::ranges::binary_search(plan_->traced, thread_of(warp, lane))) warp.traced |= 1U << lane;
    });
  }
}

void Multiprocessor::record(Warp& warp, LaneMask lanes, bool stores, std::vector<TracedAccess>& trace) const {
  for_each_lane(lanes & warp.traced, [&](int lane) {
    trace.push_back({thread_of(warp, lane), stores ? ++warp.stores[lane] : 0});
  });
}

bool Multiprocessor::pass_barrier(Block& block) {
  std::optional<Waiter> first, other;
  Word number = 0, votes = 0, all = 0;
  bool has_stores = false;
  for (Warp& warp : block.warps) {
    has_stores = has_stores || (warp.fresh | warp.late) != 0;
    for (const LaneGroup& group : warp.live_groups()) {
      if (group.wait == Wait::kNone || group.wait == Wait::kNextRound) return false;
      const int lane = std::countr_zero(group.lanes);
      const Waiter waiter{thread_of(warp, lane), &plan_->launch->program->code[group.pc]};
      const Word own_number = warp.source(waiter.at->b)[lane];
      if (!first) {
        first = waiter;
        number = own_number;
      }
      if (group.wait != Wait::kBarrier || !barriers_match(*plan_->launch->program, *first->at, *waiter.at) ||
          own_number != number)
        other = waiter;
      for_each_lane(group.lanes, [&](int voter) {
        votes += warp.source(waiter.at->a)[voter] & 1;
        ++all;
      });
    }
  }
  if (!first) return false;
  if (other) throw deadlock_of(*plan_->launch, *first, *other);
  for (Warp& warp : block.warps) {
    warp.drains = true;
    for (LaneGroup& group : warp.live_groups()) {
      const Instruction& in = plan_->launch->program->code[group.pc++];
      for_each_lane(group.lanes, [&](int lane) {
        warp.registers[in.d][lane] = votes;
        warp.registers[in.e][lane] = all;
      });
      group.wait = has_stores ? Wait::kNextRound : Wait::kNone;
    }
  }
  return !has_stores;
}

void Multiprocessor::run(Block& block) {
  bool is_new = std::exchange(block.is_new, false);
  if (is_new) start(block);
  for (Warp& warp : block.warps) {
    warp.late = warp.drains ? 0 : warp.fresh;
    warp.fresh = 0;
    warp.drains = warp.polls = false;
    const bool stalls = random_.below(kStallOdds) == 0;
    for (LaneGroup& group : warp.live_groups()) {
      if (group.wait == Wait::kNone || group.wait == Wait::kNextRound)
        group.wait = stalls ? Wait::kNextRound : Wait::kNone;
    }
  }
  const uint64_t end = steps + kStepsInASlice * block.warps.size();
  do {
    const size_t first = random_.below(block.warps.size());
    for (size_t i = 0; i < block.warps.size(); ++i) {
      slice_end_ = steps + kStepsInASlice;
      Warp& warp = block.warps[first + i - (first + i < block.warps.size() ? 0 : block.warps.size())];
      warp.leads = warp.groups[0].wait == Wait::kNone && std::exchange(is_new, false);
      run(warp);
    }
  } while (plan_->launch->program->cooperates && pass_barrier(block) && steps < end);
  block.is_busy = std::ranges::any_of(block.warps, [](const Warp& warp) { return warp.alive != 0; });
  busy_blocks_ -= block.is_busy ? 0 : 1;
}

void Multiprocessor::run_round() noexcept {
  try {
    const size_t first = busy_blocks_ > 0 ? random_.below(blocks_.size()) : 0;
    for (size_t i = 0; i < blocks_.size() && busy_blocks_ > 0; ++i) {
      if (Block& block = blocks_[(first + i) % blocks_.size()]; block.is_busy) run(block);
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Multiprocessor::land(PendingWrite& write, std::vector<TracedAccess>& trace) {
  const Instruction& in = *write.instruction;
  const LaneMask lanes = std::exchange(write.lanes, 0);
  if (lanes == 0) return;
  if (in.op == Op::kStore) {
    trace.insert(trace.end(), write.trace.rbegin(), write.trace.rend());
    const auto store = in.type.bytes == 1   ? scatter<1>
                       : in.type.bytes == 2 ? scatter<2>
                       : in.type.bytes == 4 ? scatter<4>
                                            : scatter<8>;
    return store(write.data, std::span(write.accesses).first(std::popcount(lanes)));
  }
  // The lanes of an atomic wait for it, so their registers are unchanged. No lane is always served last.
  Warp& warp = *write.warp;
  const Word *b = warp.source(in.b), *c = warp.source(in.c);
  Word* olds = warp.registers[in.d].data();
  const LaneMask upper = kAllLanes << random_.below(kLanes);
  for (const LaneMask part : {lanes & upper, lanes & ~upper}) {
    for_each_lane(part, [&](int lane) {
      uint8_t* place = write.data + write.accesses[std::popcount(lanes & ((1U << lane) - 1))].first;
      const Word old = read_bytes(place, in.type.bytes);
      write_bytes(place, after_atomic(in, Space::kGlobal, old, b[lane], c[lane]), in.type.bytes);
      olds[lane] = old;
    });
    record(warp, part, false, trace);
  }
}

void Multiprocessor::report_reads(std::vector<TracedAccess>& trace) {
  trace.insert(trace.end(), reads_.begin(), reads_.end());
  reads_.clear();
}

void Multiprocessor::land_late_stores(std::vector<TracedAccess>& trace) {
  const std::span writes = std::span(late_.writes).first(std::exchange(late_.count, 0));
  // Another core has made these, so each would wait for memory in turn.
  for (const PendingWrite& write : writes) {
    for (size_t lane = 0; lane < kLanes / 2; lane += 4) __builtin_prefetch(&write.accesses[lane]);
  }
  for (PendingWrite& write : writes) land(write, trace);
}

void Multiprocessor::end_round(std::vector<TracedAccess>& trace, std::string& printed) {
  printed.append(printed_, 0, kMaxPrintedBytes - printed.size());
  printed_.clear();
  if (failure_) std::rethrow_exception(failure_);
  for (PendingWrite& write : std::span(fresh_.writes).first(fresh_.count)) {
    if (write.instruction->order != Order::kPlain || write.warp->drains) land(write, trace);
  }
  std::swap(fresh_, late_);
}

std::optional<Waiter> Multiprocessor::first_running_thread() const {
  for (const Warp& warp : warps_) {
    for (const LaneGroup& group : std::span(warp.groups).first(warp.group_count)) {
      if (group.wait == Wait::kBarrier || group.wait == Wait::kWarpPrimitive) continue;
      return Waiter{thread_of(warp, std::countr_zero(group.lanes)), &plan_->launch->program->code[group.pc]};
    }
  }
  return std::nullopt;
}

}  // namespace pixelrace::emu
