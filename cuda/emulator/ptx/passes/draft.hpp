// A program whose registers have no final places yet, and the passes that finish it.
#pragma once

#include <span>

#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

constexpr size_t kFrameAlignment = 16;
/// The stack pointer is the Special of kind kZero with this axis.
constexpr int kStackPointerAxis = 1;

constexpr bool is_register(Slot slot) { return slot < kConstant; }
inline std::array<Slot*, 4> sources_of(Instruction& in) { return {&in.a, &in.b, &in.c, &in.members}; }
inline std::array<Slot*, 2> results_of(Instruction& in) { return {&in.d, &in.e}; }

class Draft {
 public:
  Slot constant(Word value) {
    const auto [place, is_new] = constants_.try_emplace(value);
    if (is_new) {
      place->second = blank_constant();
      program.constants.back() = value;
    }
    return place->second;
  }
  /// Gives a constant that nothing else shares, so that its value may be set later.
  Slot blank_constant() {
    program.constants.push_back(0);
    return kConstant + static_cast<Slot>(program.constants.size() - 1);
  }
  /// Gives nothing for a register or a blank constant.
  std::optional<Word> value_of(Slot slot) const {
    if (is_register(slot)) return std::nullopt;
    const auto found = constants_.find(program.constants[slot - kConstant]);
    return found != constants_.end() && found->second == slot ? std::optional(found->first) : std::nullopt;
  }

  /// Puts what `replace(at, code)` appends in the place of each instruction, and keeps the branches right.
  template <class Replace>
  void rewrite(const Replace& replace) {
    std::vector<uint32_t> places;
    std::vector<Instruction> code;
    for (size_t at = 0; at < program.code.size(); ++at) {
      places.push_back(static_cast<uint32_t>(code.size()));
      replace(at, code);
    }
    for (size_t at = 0; at < code.size(); ++at) {
      if (code[at].op == Op::kBranch) code[at].target = places[code[at].target];
      if (code[at].is_call()) program.constants[code[at].c - kConstant] = at + 1;
    }
    for (Loop& loop : std::span(program.loops).subspan(1)) {
      loop.first = places[loop.first];
      loop.last = places[loop.last];
    }
    program.code = std::move(code);
  }

  void drop(const std::vector<bool>& is_dropped) {
    rewrite([&](size_t at, std::vector<Instruction>& code) {
      if (!is_dropped[at]) code.push_back(program.code[at]);
    });
  }
  /// Gives how often each register is written. The launch writes a special one.
  std::vector<int> count_writes() {
    std::vector<int> writes(program.registers);
    for (const Special& special : program.specials) {
      if (is_register(special.slot)) ++writes[special.slot];
    }
    for (Instruction& in : program.code) {
      for (const Slot* result : results_of(in)) {
        if (is_register(*result)) ++writes[*result];
      }
    }
    return writes;
  }

  Program program;
  /// For each register of the user's functions, this is the blank kDeclare with which its function starts.
  std::map<Slot, uint32_t> births;
  /// A register that the PTX declares has this many bytes.
  std::map<Slot, size_t> sizes;

 private:
  std::map<Word, Slot> constants_{{0, kZeroSlot}};
};

/// A register may hold a value that is still needed only from `first` to `last`.
struct LiveRange {
  size_t first = SIZE_MAX, last = 0;
  /// On some path it is read before it is written.
  bool may_be_unwritten = false;
};
std::vector<LiveRange> live_ranges_of(Program& program);

/// Gives each register that may be read before it is written a kDeclare.
void declare_registers(Draft& draft);
/// Removes the copies and jumps that lowering has left. It never touches an access or a conditional branch.
void simplify(Draft& draft);
/// Joins instructions of code as written that only pass a value on.
void fuse(Draft& draft);

/// Fills in Program::loops, and marks the reads that decide them.
void find_loops(Draft& draft, const std::vector<LiveRange>& ranges);
/// Sets Instruction::skips_a_barrier.
void mark_skipped_barriers(Program& program);
/// Says whether threads that take the branch have more to do where they meet those that pass the barrier. If
/// not, the branch is as good as a return.
bool rejoins_after(const Program& program, const Instruction& branch, const Instruction& barrier);
/// Lets registers share a place where their live ranges allow it, and saves them around calls.
void allocate_registers(Draft& draft);

}  // namespace pixelrace::emu
