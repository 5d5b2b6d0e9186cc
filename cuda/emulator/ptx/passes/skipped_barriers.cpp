#include "cuda/emulator/ptx/passes/draft.hpp"

namespace pixelrace::emu {
namespace {

/// Follows only the branches that go forward.
std::vector<bool> reached_from(const Program& program, size_t start) {
  std::vector<bool> is_reached(program.code.size() + 1);
  is_reached[start] = true;
  for (size_t at = start; at < program.code.size(); ++at) {
    const Instruction& in = program.code[at];
    if (!is_reached[at] || in.op == Op::kExit || in.op == Op::kJump || in.op == Op::kTrap) continue;
    if (in.op == Op::kBranch && !in.is_call()) is_reached[in.target] = true;
    if (in.op != Op::kBranch || in.is_conditional() || in.is_call()) is_reached[at + 1] = true;
  }
  return is_reached;
}

}  // namespace

void mark_skipped_barriers(Program& program) {
  size_t next_barrier = program.code.size();
  for (size_t at = program.code.size(); at-- > 0;) {
    Instruction& in = program.code[at];
    if (in.op == Op::kBarrier && in.is_aligned) next_barrier = at;
    in.skips_a_barrier = in.op == Op::kBranch && !in.is_call() && in.target > next_barrier;
  }
}

bool rejoins_after(const Program& program, const Instruction& branch, const Instruction& barrier) {
  const size_t place = &barrier - program.code.data();
  if (&barrier < &branch || place >= branch.target) return false;
  const std::vector<bool> skipping = reached_from(program, branch.target),
                          waiting = reached_from(program, place);
  for (size_t at = branch.target; at < program.code.size(); ++at) {
    const Instruction& in = program.code[at];
    const bool does_something =
        (in.is_access() &&
         (is_register(in.a) || near_region_of(program.constants[in.a - kConstant]) >= kFirstSharedRegion)) ||
        in.op == Op::kPrint || (in.op == Op::kBranch && in.target <= at);
    if (skipping[at] && waiting[at] && does_something) return true;
  }
  return false;
}

}  // namespace pixelrace::emu
