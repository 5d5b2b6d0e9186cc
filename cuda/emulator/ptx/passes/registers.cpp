// Fewer registers keep hundreds of warps in the cache, and let the search see that two states are the same.
// This is linear scan allocation (Poletto and Sarkar, 1999), with as many registers as it takes.
#include <algorithm>

#include "cuda/emulator/ptx/passes/draft.hpp"

namespace pixelrace::emu {
namespace {

/// A callee may use any register, so the caller keeps those that it still needs at the top of its frame.
void save_around_calls(Draft& draft, const std::map<size_t, std::vector<Slot>>& saved) {
  Program& program = draft.program;
  const auto stack = std::ranges::find_if(program.specials, [](const Special& special) {
    return special.kind == Special::Kind::kZero && special.axis == kStackPointerAxis;
  });
  std::map<Slot, size_t> room;
  draft.rewrite([&](size_t at, std::vector<Instruction>& code) {
    const Instruction& in = program.code[at];
    if (!in.is_call()) return code.push_back(in);
    const std::vector<Slot>& slots = saved.at(at);
    const auto move = [&](Op op, Slot Instruction::*operand) {
      for (size_t i = 0; i < slots.size(); ++i) {
        code.push_back(
            {.op = op, .type = kU64, .a = stack->slot, .line = in.line, .offset = -(i + 1) * sizeof(Word)});
        code.back().*operand = slots[i];
      }
    };
    move(Op::kStore, &Instruction::b);
    code.push_back(in);
    move(Op::kLoad, &Instruction::d);
    room[in.b] = std::max(room[in.b], rounded_up(slots.size() * sizeof(Word), kFrameAlignment));
  });
  for (const auto& [frame_size, bytes] : room) {
    program.constants[frame_size - kConstant] += bytes;
    program.local_regions[kStackRegion].bytes += bytes;
  }
}

}  // namespace

void allocate_registers(Draft& draft) {
  Program& program = draft.program;
  const std::vector<LiveRange> ranges = live_ranges_of(program);
  find_loops(draft, ranges);
  std::vector<std::vector<Slot>> starting(program.code.size() + 1);
  for (Slot slot = 0; slot < ranges.size(); ++slot)
    starting[std::min(ranges[slot].first, program.code.size())].push_back(slot);
  std::vector<Slot> places(ranges.size()), spare;
  // These are the places in use, by the end of their live ranges. Those of the specials never end.
  std::multimap<size_t, Slot> taken;
  std::map<size_t, std::vector<Slot>> saved;
  Slot used = 0;
  const auto place = [&](Slot& slot) { slot = is_register(slot) ? places[slot] : slot; };
  for (size_t at = 0; at < program.code.size(); ++at) {
    for (; !taken.empty() && taken.begin()->first < at; taken.erase(taken.begin()))
      spare.push_back(taken.begin()->second);
    for (const Slot slot : starting[at]) {
      if (spare.empty()) spare.push_back(used++);
      taken.emplace(ranges[slot].last, places[slot] = spare.back());
      spare.pop_back();
    }
    Instruction& in = program.code[at];
    in.ignores_result = in.op == Op::kAtomic && ranges[in.d].first == ranges[in.d].last;
    for (Slot* source : sources_of(in)) place(*source);
    for (Slot* result : results_of(in)) place(*result);
    if (!in.is_call()) continue;
    std::transform(taken.begin(), taken.lower_bound(program.code.size()), std::back_inserter(saved[at]),
                   [](const auto& each) { return each.second; });
  }
  for (Special& special : program.specials) place(special.slot);
  for (Loop& loop : program.loops) {
    std::ranges::for_each(loop.deciders, place, &LoopRegister::slot);
    std::ranges::for_each(loop.influences, place, &LoopRegister::slot);
    if (loop.step_and_end)
      std::ranges::for_each(std::array{&loop.step_and_end->first, &loop.step_and_end->second},
                            [&](Slot* slot) { place(*slot); });
  }
  program.registers = used;
  if (!saved.empty()) save_around_calls(draft, saved);
}

}  // namespace pixelrace::emu
