#include "cuda/emulator/warps/rerun.hpp"

#include "cuda/emulator/warps/simt.hpp"

namespace pixelrace::emu {
namespace {

constexpr uint64_t kMostStepsOfABlock = 1 << 27;

class BlockRerun {
 public:
  struct GivenUp : std::exception {};

  BlockRerun(const Rerun& plan, Device& device, const Launch& launch, const Progress& progress)
      : plan_(plan), launch_(launch), progress_(progress) {
    std::vector<Word> constants;
    device.fill_constants(launch, constants);
    broadcast(constants, constants_);
    for (size_t index = 0; index < warps_.size(); ++index) {
      SimtWarp& warp = warps_[index];
      warp.registers = registers_.data() + index * program_.registers;
      warp.constants = constants_.data();
      warp.memory = {&launch, device.allocations(), shared_.data(),
                     local_.data() + index * kLanes * program_.local_bytes, &device.host_mappings};
      warp.set_lane_specials(launch, index * kLanes);
    }
  }

  void run(uint64_t block) {
    start(block);
    while (true) {
      for (SimtWarp& warp : warps_)
        warp.run([&](LaneGroup group, uint32_t horizon) { run_group(warp, group, horizon); },
                 [&] {
                   return warp.pass_warp_primitives(
                       0, [](const WarpOperands& /*operands*/, LaneMask /*lanes*/) {});
                 });
      if (!take_next_step() && !pass_barrier()) return;
    }
  }

 private:
  void start(uint64_t block) {
    progress_.check();
    first_thread_ = block * launch_.block_threads();
    steps_ = 0;
    is_watched_ = plan_.is_watched(block);
    granted_ = UINT32_MAX;
    std::ranges::fill(shared_, 0);
    std::ranges::fill(local_, 0);
    for (size_t index = 0; index < warps_.size(); ++index) {
      SimtWarp& warp = warps_[index];
      warp.alive = first_lanes(launch_.block_threads() - index * kLanes);
      warp.add_group({0, warp.alive});
      for (const Special& special : program_.specials) {
        if (special.kind == Special::Kind::kBlockIndex || special.kind == Special::Kind::kZero)
          warp.registers[special.slot].fill(launch_.value_of(special, block, 0));
      }
    }
  }

  template <class Visit>
  void for_each_group(Wait wait, const Visit& visit) {
    for (SimtWarp& warp : warps_) {
      for (LaneGroup& group : warp.live_groups()) {
        if (group.wait == wait) visit(warp, group);
      }
    }
  }

  /// The lanes that are furthest behind go first, so that the block joins again after a branch.
  bool take_next_step() {
    granted_ = UINT32_MAX;
    for_each_group(Wait::kNextRound,
                   [&](SimtWarp& /*warp*/, LaneGroup& group) { granted_ = std::min(granted_, group.pc); });
    for_each_group(Wait::kNextRound, [&](SimtWarp& /*warp*/, LaneGroup& group) {
      if (group.pc == granted_) group.wait = Wait::kNone;
    });
    return granted_ != UINT32_MAX;
  }

  bool pass_barrier() {
    Word votes = 0, all = 0;
    for_each_group(Wait::kWarpPrimitive, [](SimtWarp& /*warp*/, LaneGroup& /*group*/) { throw GivenUp(); });
    for_each_group(Wait::kBarrier, [&](SimtWarp& warp, LaneGroup& group) {
      votes += std::popcount(group.lanes & true_lanes(warp.source(program_.code[group.pc].a)));
      all += std::popcount(group.lanes);
    });
    for_each_group(Wait::kBarrier, [&](SimtWarp& warp, LaneGroup& group) {
      const Instruction& in = program_.code[group.pc++];
      for_each_lane(group.lanes, [&](int lane) {
        warp.registers[in.d][lane] = votes;
        warp.registers[in.e][lane] = all;
      });
      group.wait = Wait::kNone;
    });
    return all > 0;
  }

  bool waits_for_the_block(const SimtWarp& warp, const Instruction& in, const LaneGroup& group) const {
    if (!plan_.is_in_step || group.pc == granted_) return false;
    if (in.op == Op::kBranch) return in.target <= group.pc;
    return in.is_access() &&
           near_region_of(in.address(warp.source(in.a)[std::countr_zero(group.lanes)])) >= kFirstSharedRegion;
  }

  void run_group(SimtWarp& warp, LaneGroup group, uint32_t horizon) {
    const LaneMask lanes = group.lanes;
    while (group.lanes == lanes && group.wait == Wait::kNone &&
           (group.pc = warp.compute_from(program_.code.data(), group.pc, horizon, lanes)) < horizon) {
      if (++steps_ % 4096 == 0) progress_.check();
      const Instruction& in = program_.code[group.pc];
      if (steps_ > kMostStepsOfABlock || in.op == Op::kAllocate || in.op == Op::kFree ||
          (in.op == Op::kBarrier && in.c != kZeroSlot) ||
          (in.op == Op::kJump && warp.source(in.a)[std::countr_zero(lanes)] >= program_.code.size()))
        throw GivenUp();
      if (waits_for_the_block(warp, in, group)) {
        group.wait = Wait::kNextRound;
      } else if (in.is_access()) {
        access(warp, in, group);
      } else if (in.op == Op::kBranch) {
        warp.branch(in, group);
      } else if (in.op == Op::kJump) {
        warp.jump(in, group);
      } else if (in.op == Op::kExit || in.op == Op::kTrap) {
        warp.alive &= ~std::exchange(group.lanes, 0);
      } else if (in.op == Op::kBarrier || in.op == Op::kWarpPrimitive) {
        group.wait = in.op == Op::kBarrier ? Wait::kBarrier : Wait::kWarpPrimitive;
      } else {
        if (in.op == Op::kActiveMask || (in.op == Op::kDeclare && in.a == kZeroSlot))
          for_each_lane(lanes,
                        [&](int lane) { warp.registers[in.d][lane] = in.op == Op::kDeclare ? 0 : lanes; });
        ++group.pc;
      }
    }
    if (group.lanes != 0) warp.add_group(group);
  }

  void access(SimtWarp& warp, const Instruction& in, LaneGroup& group) {
    LanePlaces places;
    Segment segment = warp.locate(in, group.lanes, places);
    const int first = std::countr_zero(group.lanes);
    const LaneMask lanes = places.lanes != 0 ? places.lanes : 1U << first;
    if (lanes != group.lanes) warp.add_group({group.pc, group.lanes & ~lanes});
    group = {group.pc + 1, lanes};
    const uint64_t first_thread = first_thread_ + (&warp - warps_.data()) * kLanes;
    if (places.lanes == 0) {
      plan_.on_fault(in, warp.memory.on_device(in.address(warp.source(in.a)[first])), first_thread + first);
      if (in.op != Op::kStore) warp.registers[in.d][first] = 0;
      return;
    }
    if (is_far(segment.start)) segment.data = plan_.bytes_of(segment.region, in.writes());
    for_each_lane(is_watched_ && is_far(segment.start) ? lanes : 0, [&](int lane) {
      plan_.on_access(in, segment.region, places.offsets[lane], first_thread + lane);
    });
    if (segment.data == nullptr) throw GivenUp();
    if (segment.space == Space::kLocal) {
      for (int lane = 0; lane < kLanes; ++lane) places.offsets[lane] += lane * program_.local_bytes;
      places.pattern = LanePlaces::Pattern::kScattered;
    }
    if (in.op == Op::kLoad) return gather(in.type, warp.registers[in.d].data(), segment.data, places);
    const Word *b = warp.source(in.b), *c = warp.source(in.c);
    for_each_lane(lanes, [&](int lane) {
      uint8_t* place = segment.data + places.offsets[lane];
      const Word old = read_bytes(place, in.type.bytes);
      write_bytes(place,
                  in.op == Op::kStore ? b[lane] : after_atomic(in, segment.space, old, b[lane], c[lane]),
                  in.type.bytes);
      if (in.op == Op::kAtomic) warp.registers[in.d][lane] = extended(old, in.type);
    });
  }

  const Rerun& plan_;
  const Launch& launch_;
  const Progress& progress_;
  const Program& program_ = *launch_.program;
  std::vector<SimtWarp> warps_{blocks_for(size_t{launch_.block_threads()}, size_t{kLanes})};
  std::vector<LaneRow> constants_, registers_{warps_.size() * program_.registers};
  std::vector<uint8_t> shared_ = std::vector<uint8_t>(launch_.shared_bytes()),
                       local_ = std::vector<uint8_t>(warps_.size() * kLanes * program_.local_bytes);
  uint64_t first_thread_ = 0, steps_ = 0;
  /// Lanes at this instruction need not wait for the rest of the block.
  uint32_t granted_ = 0;
  bool is_watched_ = false;
};

}  // namespace

bool Rerun::run(Device& device, const Launch& launch, const Progress& progress) const try {
  if (launch.can_sync_its_grid()) return false;
  BlockRerun rerun(*this, device, launch, progress);
  const uint64_t blocks = launch.grid.count();
  for (uint64_t done = 0; done < blocks; ++done) {
    if (const uint64_t block = starts_with_the_last_block ? blocks - 1 - done : done; !is_left_out(block))
      rerun.run(block);
  }
  return true;
} catch (const BlockRerun::GivenUp&) {
  return false;
} catch (const KernelError&) {
  return false;
} catch (const Cancelled&) {
  return false;
}

}  // namespace pixelrace::emu
