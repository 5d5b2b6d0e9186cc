// Code as written is mostly copies and jumps. Without them it is checked about twice as fast.
#include <algorithm>

#include "cuda/emulator/ptx/passes/draft.hpp"

namespace pixelrace::emu {
namespace {

class Simplifier {
 public:
  explicit Simplifier(Draft& draft)
      : draft_(draft), code_(draft.program.code), writes_(draft.count_writes()), is_dropped_(code_.size()) {}

  /// Optimised code only loses its moves of constants. More would change its timing, and with it a seed's
  /// picture.
  void run() {
    const bool is_thorough = draft_.program.is_as_written;
    propagate(is_thorough);
    if (is_thorough) {
      drop_unused_results();
      drop_needless_jumps();
    }
    draft_.drop(is_dropped_);
  }

 private:
  /// A register with one write has that before every read, or declare_registers() would have added another.
  bool is_fixed(Slot slot) const { return !is_register(slot) || writes_[slot] == 1; }

  /// Gives what can stand for the instruction's result everywhere.
  std::optional<Slot> substitute_for(const Instruction& in, bool is_thorough) {
    if (in.op != Op::kCompute || !is_fixed(in.d)) return std::nullopt;
    if (in.operation.one == move_ && in.operation.spread == Spread::kMovesOne && in.a != in.d &&
        (is_thorough ? is_fixed(in.a) : !is_register(in.a)))
      return in.a;
    const std::optional<Word> a = draft_.value_of(in.a), b = draft_.value_of(in.b), c = draft_.value_of(in.c);
    // An unsigned number is never below 0, and a loop that waits for that never ends.
    if (is_thorough && b == 0 && (c == kLess || c == (kEqual | kGreater)) &&
        std::ranges::count(unsigned_comparisons_, in.operation.one) > 0)
      return draft_.constant(c == kLess ? 0 : 1);
    if (!is_thorough || !a || !b || !c || in.rounding) return std::nullopt;
    return draft_.constant(in.operation.one(*a, *b, *c));
  }

  void propagate(bool is_thorough) {
    std::vector<std::optional<Slot>> substitutes(writes_.size()), negations(writes_.size());
    // The second pass reaches readers that stand before the move.
    for (const bool drops : {true, false}) {
      for (size_t at = 0; at < code_.size(); ++at) {
        Instruction& in = code_[at];
        for (Slot* source : sources_of(in)) {
          while (is_register(*source) && substitutes[*source]) *source = substitutes[*source].value();
        }
        if (!drops) continue;
        if (const std::optional<Slot> substitute = substitute_for(in, is_thorough)) {
          substitutes[in.d] = substitute;
          is_dropped_[at] = true;
        } else if (is_thorough && in.op == Op::kCompute && in.operation.one == negate_ && is_fixed(in.d) &&
                   is_fixed(in.a)) {
          negations[in.d] = in.a;
        } else if (in.op == Op::kBranch && is_register(in.a) && negations[in.a]) {
          in.a = negations[in.a].value();
          in.when = !in.when;
        }
      }
    }
  }

  void drop_unused_results() {
    std::vector<int> reads(writes_.size());
    const auto count_reads = [&](Instruction& in, int step) {
      for (const Slot* source : sources_of(in)) {
        if (is_register(*source)) reads[*source] += step;
      }
    };
    for (size_t at = 0; at < code_.size(); ++at) count_reads(code_[at], is_dropped_[at] ? 0 : 1);
    for (size_t at = code_.size(); at-- > 0;) {
      Instruction& in = code_[at];
      const bool is_pure = in.op == Op::kCompute || (in.op == Op::kDeclare && is_register(in.d));
      if (!is_pure || is_dropped_[at] || reads[in.d] > 0) continue;
      is_dropped_[at] = true;
      count_reads(in, -1);
    }
  }

  size_t kept_from(size_t at) const {
    while (at < code_.size() && is_dropped_[at]) ++at;
    return at;
  }

  /// A jump that has a line to itself, such as `return;`, stays, so that a report can say that it never ran.
  void drop_needless_jumps() {
    std::vector<bool> is_target(code_.size() + 1);
    for (const Instruction& in : code_) {
      if (in.op == Op::kBranch) is_target[kept_from(in.target)] = true;
    }
    Instruction* before = nullptr;
    for (size_t at = kept_from(0), next = 0; at < code_.size(); at = next) {
      Instruction& in = code_[at];
      next = kept_from(at + 1);
      if (in.op == Op::kBranch && !in.is_conditional() && !in.is_call() && before != nullptr &&
          before->line == in.line) {
        if (in.target > at && kept_from(in.target) == next) {
          is_dropped_[at] = true;
          is_target[next] = is_target[next] || is_target[at];
          continue;
        }
        if (before->is_conditional() && !is_target[at] && kept_from(before->target) == next) {
          before->target = in.target;
          before->when = !before->when;
          is_dropped_[at] = true;
          continue;
        }
      }
      before = &in;
    }
  }

  Draft& draft_;
  std::vector<Instruction>& code_;
  std::vector<int> writes_;
  std::vector<bool> is_dropped_;
  decltype(Operation::one) move_ = find_operation("mov", kU64).one,
                           negate_ = find_operation("not", kPredicate).one;
  std::array<decltype(Operation::one), 2> unsigned_comparisons_{find_operation("compare", kU32).one,
                                                                find_operation("compare", kU64).one};
};

}  // namespace

void simplify(Draft& draft) {
  Simplifier(draft).run();
  if (draft.program.is_as_written) fuse(draft);
}

}  // namespace pixelrace::emu
