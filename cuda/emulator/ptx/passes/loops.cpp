// Finds what each loop depends on, by program slicing (Weiser, 1981). A thread that comes round to the same
// values of those alone can never leave, however its counters and sums have changed.
#include <algorithm>
#include <set>

#include "cuda/emulator/ptx/passes/draft.hpp"

namespace pixelrace::emu {
namespace {

/// Longer loops, and those past this many instructions in all, are not looked into.
constexpr size_t kLongestSlicedLoop = 2000, kMostSlicedInstructions = 100'000;

class Slicer {
 public:
  Slicer(std::span<Instruction> body, uint32_t first) : body_(body), first_(first), is_needed_(body.size()) {
    for (size_t at = 0; at < body.size(); ++at) {
      if (body[at].is_conditional() && !leaves(body[at])) controls_.push_back(control_of(at));
    }
  }

  bool leaves(const Instruction& in) const {
    return in.op == Op::kExit || in.op == Op::kTrap ||
           (in.op == Op::kBranch &&
            (in.target - first_ >= body_.size() || (&in == &body_.back() && in.is_conditional())));
  }

  /// Adds the instructions for which `is_wanted` holds to the slice, with all that they depend on.
  template <class Test>
  void add(const Test& is_wanted) {
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      const auto need = [&](size_t at) {
        if (is_needed_[at]) return;
        is_needed_[at] = has_grown = true;
        for (const Slot* source : sources_of(body_[at])) {
          if (is_register(*source)) registers_.insert(*source);
        }
      };
      for (size_t at = body_.size(); at-- > 0;) {
        if (is_wanted(body_[at]) || registers_.contains(body_[at].d) || registers_.contains(body_[at].e))
          need(at);
      }
      for (const auto& [branch, from, to] : controls_) {
        const auto end = is_needed_.begin() + to;
        if (std::find(is_needed_.begin() + from, end, true) != end) need(branch);
      }
    }
  }

  bool is_needed(size_t at) const { return is_needed_[at]; }
  /// Gives the slice's registers that carry a value from one iteration into the next.
  std::vector<LoopRegister> carried(const Draft& draft, const std::vector<LiveRange>& ranges) const {
    std::vector<LoopRegister> slots;
    for (Instruction& in : body_) {
      for (const Slot* result : results_of(in)) {
        if (!registers_.contains(*result) || ranges[*result].first > first_ ||
            ranges[*result].last + 1 < first_ + body_.size() ||
            std::ranges::count(slots, *result, &LoopRegister::slot) > 0)
          continue;
        const auto size = draft.sizes.find(*result);
        slots.push_back(
            {*result, size == draft.sizes.end() ? ~Word{0} : ~Word{0} >> (64 - 8 * size->second)});
      }
    }
    return slots;
  }

 private:
  /// The branch decides whether, or how often, the instructions from `from` up to `to` run.
  struct Control {
    size_t branch;
    std::ptrdiff_t from, to;
  };

  /// Widens the stretch behind the branch until no jump within the loop leads out of it.
  Control control_of(size_t branch) const {
    size_t from = branch, to = branch + 1;
    for (size_t low = branch, high = branch; low > from || high < to;) {
      const size_t at = high < to ? high++ : --low, target = body_[at].target - first_;
      if (body_[at].op != Op::kBranch || target >= body_.size()) continue;
      // A jump to the loop's start skips the rest of it.
      from = std::min(from, target == 0 ? from : target);
      to = std::max(to, target == 0 ? body_.size() : target);
    }
    return {branch, static_cast<std::ptrdiff_t>(from), static_cast<std::ptrdiff_t>(to)};
  }

  std::span<Instruction> body_;
  uint32_t first_;
  std::vector<Control> controls_;
  std::vector<bool> is_needed_;
  std::set<Slot> registers_;
};

/// Matches a loop such as `for (; i != end; i += step)`.
std::optional<std::pair<Slot, Slot>> step_and_end_of(const Draft& draft, std::span<const Instruction> body,
                                                     const Slicer& slicer) {
  const auto varies = [&](Slot slot) {
    return is_register(slot) &&
           std::ranges::any_of(body, [&](const Instruction& in) { return in.d == slot || in.e == slot; });
  };
  std::vector<Slot> steps, ends;
  for (size_t at = 0; at < body.size(); ++at) {
    const Instruction& in = body[at];
    if (!slicer.is_needed(at) || in.op == Op::kBranch) continue;
    const auto is = [&](const char* name, Type type) {
      return in.operation.one == find_operation(name, type).one;
    };
    if (in.op != Op::kCompute || !varies(in.a) || varies(in.b)) return std::nullopt;
    const Word outcomes = draft.value_of(in.c).value_or(0);
    if (is("add", kU32) || is("add", kS32) || is("add", kS64) || is("sub", kU32) || is("sub", kS32) ||
        is("sub", kS64)) {
      steps.push_back(in.b);
    } else if ((outcomes == kEqual || outcomes == (kLess | kGreater)) &&
               (is("compare", kU32) || is("compare", kS32) || is("compare", kS64))) {
      ends.push_back(in.b);
    } else if (!is("mov", kU64)) {
      return std::nullopt;
    }
  }
  return steps.size() == 1 && ends.size() == 1 ? std::optional(std::pair(steps[0], ends[0])) : std::nullopt;
}

Loop loop_of(const Draft& draft, std::span<Instruction> body, uint32_t first,
             const std::vector<LiveRange>& ranges) {
  Slicer slicer(body, first);
  slicer.add([&](const Instruction& in) { return slicer.leaves(in); });
  Loop loop{first, static_cast<uint32_t>(first + body.size() - 1), slicer.carried(draft, ranges)};
  if (loop.deciders.size() == 1) loop.step_and_end = step_and_end_of(draft, body, slicer);
  const bool only_waits =
      loop.deciders.empty() && std::ranges::count(body, Op::kStore, &Instruction::op) == 0;
  for (size_t at = 0; at < body.size(); ++at) {
    Instruction& in = body[at];
    if (!slicer.is_needed(at)) continue;
    if (in.is_access()) loop.reads_memory = in.decides_loop = true;
    in.polls = in.polls || (in.is_access() && only_waits && in.order != Order::kPlain);
    loop.asks_other_threads = loop.asks_other_threads || in.op == Op::kBarrier ||
                              in.op == Op::kWarpPrimitive || in.op == Op::kActiveMask ||
                              in.op == Op::kPrint || in.op == Op::kAllocate;
  }
  slicer.add([](const Instruction& in) {
    return in.op != Op::kCompute && in.op != Op::kBranch && in.op != Op::kDeclare && in.op != Op::kWatch;
  });
  loop.exchanges_values = std::ranges::any_of(body, [](const Instruction& in) {
    return (in.op == Op::kBarrier && in.type == kPredicate) || in.op == Op::kWarpPrimitive ||
           in.op == Op::kActiveMask;
  });
  loop.influences = slicer.carried(draft, ranges);
  return loop;
}

/// A compare-and-swap loop starts from a guess, which the programming guide reads with a plain load. The loop
/// mends a stale guess, so that load counts as volatile.
void mark_first_guesses(std::vector<Instruction>& code) {
  std::multimap<Slot, Instruction*> writers;
  std::vector<Slot> open;
  const auto does = [](const Instruction& in, const char* name) {
    return in.operation.one == find_operation(name, in.type).one;
  };
  for (Instruction& in : code) {
    if (is_register(in.d)) writers.emplace(in.d, &in);
    if (in.op == Op::kAtomic && in.decides_loop && does(in, "cas")) open.push_back(in.b);
  }
  for (std::set<Slot> seen; !open.empty();) {
    const Slot slot = open.back();
    open.pop_back();
    if (!seen.insert(slot).second) continue;
    for (auto [writer, end] = writers.equal_range(slot); writer != end; ++writer) {
      Instruction& in = *writer->second;
      if (in.op == Op::kCompute && does(in, "mov")) open.push_back(in.a);
      if (in.op == Op::kLoad && in.order == Order::kPlain) in.order = Order::kVolatile;
    }
  }
}

}  // namespace

void find_loops(Draft& draft, const std::vector<LiveRange>& ranges) {
  Program& program = draft.program;
  const auto goes_back = [&](const Instruction& in) {
    return in.op == Op::kBranch && !in.is_call() && program.code.data() + in.target <= &in;
  };
  std::map<uint32_t, uint32_t> ends;
  for (uint32_t at = 0; at < program.code.size(); ++at) {
    if (goes_back(program.code[at])) ends[program.code[at].target] = at;
  }
  size_t sliced = 0;
  for (const auto& [first, last] : ends) {
    const std::span body = std::span(program.code).subspan(first, last - first + 1);
    const auto is_opaque = [](const Instruction& in) { return in.is_call() || in.op == Op::kJump; };
    if (body.size() > kLongestSlicedLoop || (sliced += body.size()) > kMostSlicedInstructions ||
        std::ranges::any_of(body, is_opaque))
      continue;
    for (Instruction& in : body) {
      if (goes_back(in) && in.target == first) in.loop = static_cast<uint32_t>(program.loops.size());
    }
    program.loops.push_back(loop_of(draft, body, first, ranges));
  }
  if (program.is_as_written) mark_first_guesses(program.code);
}

}  // namespace pixelrace::emu
