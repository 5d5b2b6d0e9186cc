// The inner loop: the lanes of a warp that are at one instruction run it together.
#include <algorithm>

#include "cuda/emulator/warps/multiprocessor.hpp"

namespace pixelrace::emu {

namespace {

/// Neighbouring blocks run on other cores, so the processor sees no stream to fetch ahead in. If one warp
/// reads consecutive elements, the rest of its block will mostly read those beside them. GCC would drop the
/// call as doing nothing, unless it is inlined first.
[[gnu::always_inline]] inline void prefetch_for_block(const Segment& segment, const Instruction& in,
                                                      const LanePlaces& places, size_t first_thread,
                                                      size_t threads) {
  constexpr size_t kCacheLine = 64;
  if (places.pattern != LanePlaces::Pattern::kConsecutive) return;
  const size_t begin = places.first() - first_thread * in.type.bytes;
  for (size_t at = begin; at < std::min(begin + threads * in.type.bytes, segment.bytes); at += kCacheLine)
    __builtin_prefetch(segment.data + at);
}

}  // namespace

void Multiprocessor::run(Warp& warp) {
  warp.run([&](LaneGroup group, uint32_t horizon) { run_group(warp, group, horizon); },
           [&] { return pass_warp_primitives(warp); });
}

// These two are inline so that they get the vector instructions of their caller.

/// Runs the group until it waits, splits, or reaches `horizon`, where other lanes are.
inline void Multiprocessor::run_group(Warp& warp, LaneGroup group, uint32_t horizon) {
  const Instruction* code = plan_->launch->program->code.data();
  const LaneMask lanes = group.lanes;
  uint64_t count = 0;
  for (; group.pc < horizon && group.lanes == lanes && group.wait == Wait::kNone; ++count) {
    const Instruction& in = code[group.pc];
    if (in.op == Op::kCompute) {
      const uint32_t first = std::exchange(group.pc, warp.compute_from(code, group.pc, horizon, lanes));
      count += group.pc - first - 1;
    } else if (in.op == Op::kBranch) {
      const bool gives_way = in.target <= group.pc && (warp.polls || steps + count > slice_end_);
      if (warp.branch(in, group) != 0 && gives_way) group.wait = Wait::kNextRound;
      if (group.lanes != lanes && plan_->observer != nullptr) plan_->observer->on_divergence();
    } else if (in.is_access()) {
      access(warp, in, group);
    } else if (in.op == Op::kExit) {
      warp.alive &= ~std::exchange(group.lanes, 0);
      ++exits;
    } else {
      run_rare(warp, in, group);
    }
  }
  steps += count;
  instructions += count * std::popcount(lanes);
  if (group.lanes != 0) warp.add_group(group);
}

inline void Multiprocessor::access(Warp& warp, const Instruction& in, LaneGroup& group) {
  LanePlaces places;
  const Segment segment = warp.locate(in, group.lanes, places);
  const LaneMask lanes = places.lanes;
  LaneOffsets& offsets = places.offsets;
  if (const int first = std::countr_zero(group.lanes); lanes == 0)
    warp.memory.fault(in, in.address(warp.source(in.a)[first]), thread_of(warp, first));
  if (segment.space == Space::kLocal) {
    const size_t stride = plan_->launch->program->local_bytes;
    for (int lane = 0; lane < kLanes; ++lane) offsets[lane] += lane * stride;
    places.pattern = LanePlaces::Pattern::kScattered;
  }
  const bool is_global = segment.space == Space::kGlobal;
  const uint64_t region = is_global ? uint64_t{1} << segment.region % 64 : 0;
  // A thread sees its own stores, so it waits for those that it might read.
  if (in.op == Op::kLoad ? ((warp.fresh | warp.late) & region) != 0
                         : is_global && fresh_.count == fresh_.writes.size()) {
    warp.drains = true;
    group.wait = Wait::kNextRound;
    return;
  }
  if (lanes != group.lanes) warp.add_group({group.pc, group.lanes & ~lanes});
  group = {group.pc + 1, lanes};
  if (plan_->observer != nullptr) plan_->observer->on_access(in, segment.space, lanes, offsets);
  warp.polls = warp.polls || (in.order != Order::kPlain && in.op != Op::kStore);

  if (in.op == Op::kLoad) {
    if (warp.leads)
      prefetch_for_block(segment, in, places, warp.first_thread, plan_->launch->block_threads());
    gather(in.type, warp.registers[in.d].data(), segment.data, places);
    if (is_global && warp.traced != 0) record(warp, lanes, false, reads_);
    return;
  }
  const Word *b = warp.source(in.b), *c = warp.source(in.c);
  if (is_global) {
    PendingWrite& write = fresh_.writes[fresh_.count++];
    write.instruction = &in;
    write.warp = &warp;
    write.lanes = lanes;
    write.data = segment.data;

    write.trace.clear();
    // A strong write may not overtake the thread's own plain store to the same place.
    if (in.order != Order::kPlain && (warp.fresh & region) != 0) warp.drains = true;
    // Stores land on one core, so they are packed here, where all cores work.
    auto* packed = write.accesses.data();
    for_each_lane(lanes, [&](int lane) { *packed++ = {offsets[lane], b[lane]}; });
    if (in.op == Op::kAtomic) return void(group.wait = Wait::kNextRound);
    warp.fresh |= region;
    if (warp.traced != 0) record(warp, lanes, true, write.trace);
    return;
  }
  for (LaneMask left = lanes; left != 0;) {
    const int lane = in.op == Op::kStore ? std::bit_width(left) - 1 : std::countr_zero(left);
    left ^= 1U << lane;
    uint8_t* place = segment.data + offsets[lane];
    const Word old = read_bytes(place, in.type.bytes);
    write_bytes(place, in.op == Op::kStore ? b[lane] : after_atomic(in, segment.space, old, b[lane], c[lane]),
                in.type.bytes);
    if (in.op == Op::kAtomic) warp.registers[in.d][lane] = old;
  }
}

[[gnu::noinline]] void Multiprocessor::run_rare(Warp& warp, const Instruction& in, LaneGroup& group) {
  const Program& program = *plan_->launch->program;
  const Word* a = warp.source(in.a);
  const auto memory_of = [&](int lane) {
    AddressSpace memory = warp.memory;
    memory.local += lane * program.local_bytes;
    return memory;
  };
  const int first = std::countr_zero(group.lanes);
  switch (in.op) {
    case Op::kBarrier:
    case Op::kWarpPrimitive:
      group.wait = in.op == Op::kBarrier ? Wait::kBarrier : Wait::kWarpPrimitive;
      return;
    case Op::kJump:
      if (a[first] >= program.code.size()) trap(memory_of(first), in, 0, thread_of(warp, first));
      warp.jump(in, group);
      // A return address that was overwritten could make a loop without a branch.
      if (++steps > slice_end_) group.wait = Wait::kNextRound;
      return;
    case Op::kFence:
      if ((warp.fresh | warp.late) != 0) {
        warp.drains = true;
        group.wait = Wait::kNextRound;
      }
      break;
    case Op::kDeclare:
      break;
    case Op::kActiveMask:
      for_each_lane(group.lanes, [&](int lane) { warp.registers[in.d][lane] = group.lanes; });
      break;
    case Op::kPrint:
      for_each_lane(group.lanes, [&](int lane) {
        warp.registers[in.d][lane] =
            print(memory_of(lane), in, a[lane], warp.source(in.b)[lane], printed_).count;
      });
      break;
    default:
      trap(memory_of(first), in, a[first], thread_of(warp, first));
  }
  ++group.pc;
}

[[gnu::noinline]] bool Multiprocessor::pass_warp_primitives(Warp& warp) const {
  return warp.pass_warp_primitives(thread_of(warp, 0),
                                   [](const WarpOperands& /*operands*/, LaneMask /*lanes*/) {});
}

}  // namespace pixelrace::emu
