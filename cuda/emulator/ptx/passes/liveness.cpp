#include <algorithm>

#include "cuda/emulator/ptx/passes/draft.hpp"

namespace pixelrace::emu {
namespace {

struct BasicBlock {
  size_t first, last;
  std::vector<size_t> predecessors;
};

/// A call counts as any other instruction, since its caller's registers are saved around it.
std::vector<BasicBlock> basic_blocks_of(const std::vector<Instruction>& code) {
  const auto branches = [](const Instruction& in) { return in.op == Op::kBranch && !in.is_call(); };
  const auto falls_through = [&](const Instruction& in) {
    return branches(in) ? in.is_conditional()
                        : in.op != Op::kJump && in.op != Op::kExit && in.op != Op::kTrap;
  };
  std::vector<bool> starts_block(code.size() + 1);
  starts_block[0] = true;
  for (size_t at = 0; at < code.size(); ++at) {
    if (branches(code[at])) starts_block[code[at].target] = true;
    if (branches(code[at]) || !falls_through(code[at])) starts_block[at + 1] = true;
  }
  std::vector<BasicBlock> blocks;
  std::vector<size_t> block_at(code.size());
  for (size_t at = 0; at < code.size(); ++at) {
    if (starts_block[at]) blocks.push_back({at});
    blocks.back().last = at;
    block_at[at] = blocks.size() - 1;
  }
  for (size_t block = 0; block < blocks.size(); ++block) {
    const Instruction& last = code[blocks[block].last];
    if (branches(last)) blocks[block_at[last.target]].predecessors.push_back(block);
    if (falls_through(last) && block + 1 < blocks.size()) blocks[block + 1].predecessors.push_back(block);
  }
  return blocks;
}

}  // namespace

/// It walks back from each read of a register until it meets the writes.
std::vector<LiveRange> live_ranges_of(Program& program) {
  const std::vector<BasicBlock> blocks = basic_blocks_of(program.code);
  std::vector<LiveRange> ranges(program.registers);
  // These list the blocks that write each register, and those that read it before they do.
  std::vector<std::vector<size_t>> writers(ranges.size()), readers(ranges.size());
  const auto cover = [&](Slot slot, size_t at) {
    ranges[slot].first = std::min(ranges[slot].first, at);
    ranges[slot].last = std::max(ranges[slot].last, at);
  };
  for (size_t block = 0; block < blocks.size(); ++block) {
    for (size_t at = blocks[block].first; at <= blocks[block].last; ++at) {
      const auto touch = [&](Slot slot, std::vector<std::vector<size_t>>& lists) {
        if (!is_register(slot)) return;
        cover(slot, at);
        if (writers[slot].empty() || writers[slot].back() != block) lists[slot].push_back(block);
      };
      for (const Slot* source : sources_of(program.code[at])) touch(*source, readers);
      for (const Slot* result : results_of(program.code[at])) touch(*result, writers);
    }
  }
  for (const Special& special : program.specials) {
    if (!is_register(special.slot)) continue;
    ranges[special.slot] = {0, program.code.size()};
    readers[special.slot].clear();
  }
  std::vector<Slot> visited_by(blocks.size(), kConstant);
  for (Slot slot = 0; slot < ranges.size(); ++slot) {
    for (std::vector<size_t>& open = readers[slot]; !open.empty();) {
      const size_t block = open.back();
      open.pop_back();
      if (std::exchange(visited_by[block], slot) == slot) continue;
      cover(slot, blocks[block].first);
      if (block == 0 || blocks[block].predecessors.empty()) ranges[slot].may_be_unwritten = true;
      for (const size_t before : blocks[block].predecessors) {
        cover(slot, blocks[before].last);
        if (!std::ranges::binary_search(writers[slot], before)) open.push_back(before);
      }
    }
  }
  return ranges;
}

void declare_registers(Draft& draft) {
  const std::vector<LiveRange> ranges = live_ranges_of(draft.program);
  std::map<size_t, std::vector<Slot>> declared;
  for (const auto& [slot, birth] : draft.births) {
    if (ranges[slot].may_be_unwritten) declared[birth].push_back(slot);
  }
  draft.rewrite([&](size_t at, std::vector<Instruction>& code) {
    const Instruction& in = draft.program.code[at];
    if (in.op != Op::kDeclare || in.a != kZeroSlot || in.d != kZeroSlot) return code.push_back(in);
    for (const Slot slot : declared[at]) code.emplace_back(in).d = slot;
  });
}

}  // namespace pixelrace::emu
