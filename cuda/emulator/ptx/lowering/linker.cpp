// Branches and calls. A call is inlined where it can be, so that each barrier is one instruction for each way
// to reach it, and CUDA's own functions have the user's line.
#include <fmt/format.h>

#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/emulator/ptx/lowering/emitter.hpp"

namespace pixelrace::emu {
namespace {

/// Past these, functions are really called, or a few lines could grow without end.
constexpr size_t kMostInlinedInstructions = 100'000, kDeepestInlining = 48;

class Linker {
 public:
  Linker(Emitter& out, const CallGraph& graph, const Function& entry)
      : out_(out), graph_(graph), queue_{&entry} {}

  Program link(size_t recursion_bytes) {
    size_t stack_bytes = 0;
    // Calls add to the queue.
    for (size_t next = 0; next < queue_.size(); ++next) {
      starts_[queue_[next]] = out_.here();
      out_.begin_function(*queue_[next]);
      lower_body();
      stack_bytes += out_.end_function();
    }
    for (const auto& [at, callee] : calls_) code(at).target = starts_.at(callee);
    out_.program().local_regions[kStackRegion].bytes = stack_bytes + (recurses_ ? recursion_bytes : 0);
    return out_.finish(kMaxLocalBytes + recursion_bytes);
  }

 private:
  /// Each pair is a branch and the statement that it goes to.
  using Branches = std::vector<std::pair<uint32_t, size_t>>;

  Instruction& code(uint32_t at) { return out_.program().code[at]; }

  void lower_body() {
    const Function& function = out_.function();
    if (function.refusal) throw KernelError(*function.refusal);
    std::vector<uint32_t> places;
    Branches branches;
    std::map<size_t, uint32_t> watched;
    for (const Statement& statement : function.statements) {
      places.push_back(out_.here());
      watch(places.size() - 1, watched);
      lower(statement, branches);
    }
    places.push_back(out_.here());
    if (out_.depth_of_inlining() == 0) lower(Statement{.opcode = "ret"}, branches);
    for (const auto& [at, label] : branches) code(at).target = places.at(label);
  }

  /// `watched` gives the place in Program::watched of each declaration of this copy of the function.
  void watch(size_t statement, std::map<size_t, uint32_t>& watched) {
    const Function& function = out_.function();
    std::vector<WatchedVariable>& all = out_.program().watched;
    for (auto [each, end] = function.watches.equal_range(statement); each != end; ++each) {
      const auto& [declaration, name] = each->second;
      const Opcode opcode(function.statements[statement]);
      out_.begin_statement(function.statements[statement], opcode);
      if (!out_.names_register({.name = name})) continue;
      const auto [place, is_new] = watched.try_emplace(declaration, all.size());
      const uint32_t call =
          out_.emit({.op = Op::kWatch, .a = out_.read({.name = name}), .target = place->second}).call;
      if (is_new) all.push_back({function.declarations[declaration], call});
    }
  }

  void lower(const Statement& statement, Branches& branches) {
    Opcode op(statement);
    out_.begin_statement(statement, op);
    if (op.is({"bra", "call", "ret"})) op.take("uni");
    const bool goes_on = op.is({"bra"}) || (op.is({"ret"}) && out_.depth_of_inlining() > 0);
    std::optional<uint32_t> made;
    if (statement.guard || goes_on) {
      // Any other instruction with a guard is jumped over.
      Operand guard = statement.guard.value_or(Operand{.kind = Operand::Kind::kInteger, .negated = true});
      const bool when = std::exchange(guard.negated, false) != goes_on;
      made = out_.branch(out_.read(guard), when);
    }
    if (made && goes_on) {
      branches.emplace_back(*made, op.is({"bra"}) ? out_.label(op[0]) : out_.function().statements.size());
    } else {
      lower_unguarded(statement, op);
      if (made) out_.land(*made);
    }
    op.finish();
  }

  void lower_unguarded(const Statement& statement, Opcode& op) {
    if (op.is({"exit"}) || (op.is({"ret"}) && out_.function().is_entry)) {
      out_.emit({Op::kExit});
    } else if (op.is({"ret"})) {
      out_.emit({.op = Op::kJump, .a = out_.load(out_.frame(), 0)});
    } else if (op.is({"trap", "brkpt"})) {
      out_.emit({Op::kTrap});
    } else if (op.is({"nanosleep"})) {
      op.take_type();  // any schedule may follow it anyway
    } else if (op.is({"xor"}) && op[2].kind == Operand::Kind::kInteger && op[2].bits == kMarkOfNoValue) {
      op.take_type();
      out_.emit({.op = Op::kDeclare, .d = out_.target(op[0]), .b = out_.read(op[1])});
    } else if (op.is({"call"})) {
      lower_call(statement, Call(op));
    } else if (!lower_memory(out_, op) && !lower_cooperation(out_, op) && !lower_textures(out_, op)) {
      lower_arithmetic(out_, op);
    }
  }

  void lower_call(const Statement& statement, const Call& call) {
    if (statement.is_of_the_groups && call.callee.name == "__trap") {
      out_.emit({.op = Op::kTrap, .reason = TrapReason::kOrdinaryLaunch});
      return;
    }
    if (const Function* callee = graph_.find(call.callee.name)) return call_function(call, *callee);
    if (out_.names_register(call.callee)) return call_pointer(statement, call);
    if (use_the_heap(call)) return;
    if (call.callee.name.starts_with("__cudaCDP") || call.callee.name.starts_with("cuda"))
      refuse(out_.emit({Op::kTrap}).line,
             "the machine lacks dynamic parallelism: kernels that launch kernels, or call the runtime");
    const bool prints = call.callee.name == "vprintf";
    if ((!prints && call.callee.name != "__assertfail") || call.arguments.size() < (prints ? 2 : 4))
      refuse(out_.emit({Op::kTrap}).line,
             fmt::format("the machine lacks the function {}", plain_name(call.callee.name)));
    const Slot text = scalar(call.arguments[0]), values = scalar(call.arguments[1]);
    const Slot result = call.results.empty() ? out_.temporary() : scalar(call.results[0]);
    const Slot line = prints ? kZeroSlot : scalar(call.arguments[2]),
               function = prints ? kZeroSlot : scalar(call.arguments[3]);
    out_.emit({.op = prints ? Op::kPrint : Op::kTrap,
               .d = result,
               .a = text,
               .b = values,
               .c = line,
               .members = function});
  }

  /// Returns false for a call of anything else. `new` and `delete` come as these too.
  bool use_the_heap(const Call& call) {
    const std::string& name = call.callee.name;
    if (call.arguments.empty()) return false;
    if (name == "free") {
      out_.emit({.op = Op::kFree, .a = scalar(call.arguments[0])});
    } else if ((name == "malloc" || name == "__cuda_syscall_aligned_malloc") && !call.results.empty()) {
      out_.emit({.op = Op::kAllocate, .d = scalar(call.results[0]), .a = scalar(call.arguments[0])});
    } else {
      return false;
    }
    out_.program().uses_the_heap = true;
    return true;
  }

  Slot scalar(const Operand& operand) {
    const std::optional<Slot> slot = out_.parameter_register(operand);
    if (!slot) refuse(0, "a function is called with other parameters than it has");
    return *slot;
  }

  /// Compares the pointer with each function that it could hold.
  void call_pointer(const Statement& statement, const Call& call) {
    if (!out_.program().is_as_written)
      refuse(out_.emit({Op::kTrap}).line, "the machine lacks calls through function pointers");
    std::vector<uint32_t> exits;
    for (const Function* callee : graph_.callees(statement)) {
      if (!passes_alike(call, *callee)) continue;
      const Slot address = out_.constant(graph_.address_of(callee->name).value());
      const uint32_t skip = out_.branch(
          out_.compute("compare", kU64, out_.read(call.callee), address, out_.constant(kEqual)), false);
      call_function(call, *callee);
      exits.push_back(out_.branch());
      out_.land(skip);
    }
    out_.emit({.op = Op::kTrap, .reason = TrapReason::kNoFunction, .a = out_.read(call.callee)});
    for (const uint32_t exit : exits) out_.land(exit);
  }

  bool passes_alike(const Call& call, const Function& callee) const {
    const auto are_alike = [&](const Operand& given, size_t index) {
      const Variable &own = out_.variable_named(given), &wanted = out_.syntax().variables[index];
      return own.bytes == wanted.bytes && own.is_array == wanted.is_array;
    };
    return std::ranges::equal(call.results, callee.results, are_alike) &&
           std::ranges::equal(call.arguments, callee.parameters, are_alike);
  }

  void call_function(const Call& call, const Function& callee) {
    if (!passes_alike(call, callee))
      refuse(0, fmt::format("the function {} is called with other parameters than it has",
                            plain_name(callee.name)));
    const std::vector<Slot> inputs = hide_unwritten_inputs(call, callee);
    if (graph_.is_recursive(callee) || out_.here() + out_.program().calls.size() > kMostInlinedInstructions ||
        out_.depth_of_inlining() == kDeepestInlining) {
      call_through_the_stack(call, callee);
    } else {
      out_.begin_inlined(callee, call);
      lower_body();
      out_.end_inlined();
    }
    for (const Slot input : inputs) {
      const Slot result = scalar(call.results[0]);
      out_.assign(result, out_.compute("depend", kU64, result, input));
    }
  }

  /// A branch within a function such as `powf` is none of the user's. So it gets its arguments as if they
  /// were written, and its result then counts as unwritten if they were. Returns them as they were.
  std::vector<Slot> hide_unwritten_inputs(const Call& call, const Function& callee) {
    const auto is_conditional = [](const Statement& statement) { return statement.guard.has_value(); };
    if (!out_.program().is_as_written || !CallGraph::is_in_library(callee) || call.results.empty() ||
        !out_.parameter_register(call.results[0]) || std::ranges::none_of(callee.statements, is_conditional))
      return {};
    std::vector<Slot> inputs;
    for (const Operand& argument : call.arguments) {
      const std::optional<Slot> slot = out_.parameter_register(argument);
      if (!slot) continue;
      inputs.push_back(
          out_.compute("extend", {Type::Kind::kBits, out_.variable_named(argument).type.bytes}, *slot));
      out_.assign(*slot, out_.compute("forget", kU64, *slot));
    }
    return inputs;
  }

  /// allocate_registers() adds the saving of the caller's registers.
  void call_through_the_stack(const Call& call, const Function& callee) {
    if (std::ranges::count(queue_, &callee) == 0) queue_.push_back(&callee);
    recurses_ = recurses_ || graph_.is_recursive(callee);
    const Slot back = out_.blank_constant();
    out_.store(next_frame(), 0, back);
    size_t offset = kFrameAlignment;
    for (const size_t result : callee.results) offset += room_for(result);
    for (size_t i = 0; i < call.arguments.size(); offset += room_for(callee.parameters[i++]))
      copy(call.arguments[i], offset, true);
    out_.assign(out_.stack(), next_frame());
    calls_.emplace_back(out_.here(), &callee);
    out_.emit({.op = Op::kBranch, .b = out_.frame_size(), .c = back});

    out_.assign(out_.stack(), out_.compute("sub", kU64, out_.stack(), out_.frame_size()));
    offset = kFrameAlignment;
    for (size_t i = 0; i < call.results.size(); offset += room_for(callee.results[i++]))
      copy(call.results[i], offset, false);
  }

  Slot next_frame() { return out_.compute("add", kU64, out_.frame(), out_.frame_size()); }
  size_t room_for(size_t variable) const {
    return rounded_up(out_.syntax().variables[variable].bytes, kFrameAlignment);
  }

  /// Copies between one of the caller's variables and the callee's frame.
  void copy(const Operand& variable, size_t offset, bool is_argument) {
    const Slot next = next_frame();
    if (const std::optional<Slot> slot = out_.parameter_register(variable))
      return is_argument ? out_.store(next, offset, *slot) : out_.assign(*slot, out_.load(next, offset));
    const Slot own = out_.read(variable);
    for (size_t at = 0; at < out_.variable_named(variable).bytes; at += sizeof(Word)) {
      if (is_argument) {
        out_.store(next, offset + at, out_.load(own, at));
      } else {
        out_.store(own, at, out_.load(next, offset + at));
      }
    }
  }

  Emitter& out_;
  const CallGraph& graph_;
  std::vector<const Function*> queue_;
  std::map<const Function*, uint32_t> starts_;
  std::vector<std::pair<uint32_t, const Function*>> calls_;
  bool recurses_ = false;
};

}  // namespace

Program link(Emitter& out, const CallGraph& graph, const Function& entry, size_t recursion_bytes) {
  return Linker(out, graph, entry).link(recursion_bytes);
}

}  // namespace pixelrace::emu
