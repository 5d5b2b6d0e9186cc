// Fewer registers keep hundreds of warps in the cache, and let the search see that two states are the same.
#include <algorithm>

#include "cuda/emulator/ptx/emitter.hpp"

namespace pixelrace::emu {
namespace {

bool is_register(Slot slot) { return slot < kConstant; }
std::array<Slot*, 4> sources_of(Instruction& in) { return {&in.a, &in.b, &in.c, &in.members}; }
std::array<Slot*, 2> results_of(Instruction& in) { return {&in.d, &in.e}; }

/// Returns which instructions are no longer needed.
std::vector<bool> fold_constants(Program& program) {
  std::vector<int> writes(program.registers);
  for (const Special& special : program.specials) {
    if (is_register(special.slot)) ++writes[special.slot];
  }
  for (Instruction& in : program.code) {
    for (const Slot* result : results_of(in)) {
      if (is_register(*result)) ++writes[*result];
    }
  }
  const auto move = find_operation("mov", kU64).one;
  std::vector<Slot> values(program.registers);
  std::vector<bool> is_dropped(program.code.size());
  // The second pass reaches readers that stand before the move.
  for (const bool drops : {true, false}) {
    for (size_t at = 0; at < program.code.size(); ++at) {
      Instruction& in = program.code[at];
      for (Slot* source : sources_of(in)) {
        if (is_register(*source) && !is_register(values[*source])) *source = values[*source];
      }
      if (drops && in.op == Op::kCompute && in.operation.one == move && !is_register(in.a) &&
          writes[in.d] == 1) {
        values[in.d] = in.a;
        is_dropped[at] = true;
      }
    }
  }
  return is_dropped;
}

/// A call keeps the constant for its return address in `c`.
void drop(Program& program, const std::vector<bool>& is_dropped) {
  std::vector<uint32_t> places;
  std::vector<Instruction> kept;
  for (size_t at = 0; at < program.code.size(); ++at) {
    places.push_back(static_cast<uint32_t>(kept.size()));
    if (!is_dropped[at]) kept.push_back(program.code[at]);
  }
  for (size_t at = 0; at < kept.size(); ++at) {
    if (kept[at].op != Op::kBranch) continue;
    kept[at].target = places[kept[at].target];
    if (kept[at].c != kZeroSlot) program.constants[kept[at].c - kConstant] = at + 1;
  }
  program.code = std::move(kept);
}

struct LiveRange {
  size_t first = SIZE_MAX, last = 0;
  /// The register is written and then read within one basic block.
  bool is_block_local = true;
};

std::vector<LiveRange> live_ranges_of(Program& program) {
  std::vector<bool> starts_block(program.code.size() + 1);
  for (size_t at = 0; at < program.code.size(); ++at) {
    const Instruction& in = program.code[at];
    if (in.op == Op::kBranch) starts_block[in.target] = true;
    if (in.op == Op::kBranch || in.op == Op::kJump) starts_block[at + 1] = true;
  }
  std::vector<LiveRange> ranges(program.registers);
  for (const Special& special : program.specials) {
    if (is_register(special.slot)) ranges[special.slot].is_block_local = false;
  }
  for (size_t at = 0, block_start = 0; at < program.code.size(); ++at) {
    if (starts_block[at]) block_start = at;
    const auto touch = [&](Slot slot, bool reads) {
      if (!is_register(slot)) return;
      LiveRange& range = ranges[slot];
      if (range.first == SIZE_MAX ? reads : range.first < block_start) range.is_block_local = false;
      range.first = std::min(range.first, at);
      range.last = at;
    };
    for (const Slot* source : sources_of(program.code[at])) touch(*source, true);
    for (const Slot* result : results_of(program.code[at])) touch(*result, false);
  }
  return ranges;
}

}  // namespace

void allocate_registers(Program& program) {
  drop(program, fold_constants(program));
  const std::vector<LiveRange> ranges = live_ranges_of(program);
  std::vector<Slot> places(ranges.size(), kConstant), spare;
  Slot used = 0;
  const auto place = [&](Slot& slot) {
    if (!is_register(slot)) return;
    if (places[slot] == kConstant) {
      const bool reuses = ranges[slot].is_block_local && !spare.empty();
      places[slot] = reuses ? spare.back() : used++;
      if (reuses) spare.pop_back();
    }
    slot = places[slot];
  };
  for (Special& special : program.specials) place(special.slot);
  for (size_t at = 0; at < program.code.size(); ++at) {
    Instruction& in = program.code[at];
    in.ignores_result = in.op == Op::kAtomic && ranges[in.d].is_block_local && ranges[in.d].last == at;
    std::array named{in.a, in.b, in.c, in.members, in.d, in.e};
    for (Slot* source : sources_of(in)) place(*source);
    for (Slot* result : results_of(in)) place(*result);
    std::ranges::sort(named);
    std::for_each(named.begin(), std::unique(named.begin(), named.end()), [&](Slot slot) {
      if (is_register(slot) && ranges[slot].is_block_local && ranges[slot].last == at)
        spare.push_back(places[slot]);
    });
  }
  program.registers = used;
}

}  // namespace pixelrace::emu
