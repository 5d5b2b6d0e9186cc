// From syntax to programs: variables, branches and calls.
#include <fmt/format.h>

#include <set>

#include "cuda/emulator/ptx/emitter.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {
namespace {

using Functions = std::map<std::string, const Function*>;

/// Parses `call (results), name, (arguments)`, in which either list may be missing.
struct Call {
  explicit Call(const Opcode& op) {
    size_t at = 0;
    if (op[0].kind == Operand::Kind::kList) results = op[at++].items;
    name = op[at++].name;
    if (at < op.operand_count()) arguments = op[at].items;
  }

  std::vector<Operand> results, arguments;
  std::string name;
};

class Linker {
 public:
  Linker(const Syntax& syntax, const Functions& functions, const std::map<size_t, size_t>& far_regions,
         const Function& entry)
      : functions_(functions), out_(syntax, far_regions, entry), queue_{&entry} {}

  size_t instructions() const { return out_.here(); }

  Program link() {
    size_t stack_bytes = 0;
    // Calls add to the queue.
    for (size_t next = 0; next < queue_.size(); ++next) stack_bytes += lower(*queue_[next]);
    for (const auto& [at, callee] : calls_) out_.program().code[at].target = starts_.at(callee);
    return out_.finish(stack_bytes + (recurses_ ? kRecursionBytes : 0));
  }

 private:
  /// Returns the size of the function's stack frame.
  size_t lower(const Function& function) {
    if (function.refusal) throw KernelError(*function.refusal);
    function_ = &function;
    starts_[&function] = out_.here();
    saved_.reset();
    out_.begin_function(function);
    std::vector<uint32_t> places;
    branches_.clear();
    for (const Statement& statement : function.statements) {
      places.push_back(out_.here());
      lower(statement);
    }
    places.push_back(out_.here());
    lower(Statement{.opcode = "ret"});
    for (const auto& [at, label] : branches_) out_.program().code[at].target = places.at(label);
    return out_.end_function();
  }

  void lower(const Statement& statement) {
    Opcode op(statement);
    out_.begin_statement(statement, op);
    if (op.is({"bra", "call", "ret"})) op.take("uni");
    const bool branches = op.is({"bra"});
    std::optional<uint32_t> branch;
    if (statement.guard || branches) {
      // Any other instruction with a guard is jumped over.
      Operand guard = statement.guard.value_or(Operand{.kind = Operand::Kind::kInteger, .negated = true});
      const bool when = std::exchange(guard.negated, false) != branches;
      const Slot predicate = out_.read(guard);
      branch = out_.here();
      out_.emit({.op = Op::kBranch, .when = when, .a = predicate});
    }
    if (branch && branches) {
      branches_.emplace_back(*branch, out_.label(op[0]));
    } else {
      lower_unguarded(op);
      if (branch) out_.program().code[*branch].target = out_.here();
    }
    op.finish();
  }

  void lower_unguarded(Opcode& op) {
    if (op.is({"exit"}) || (op.is({"ret"}) && function_->is_entry)) {
      out_.emit({Op::kExit});
    } else if (op.is({"ret"})) {
      out_.emit({.op = Op::kJump, .a = out_.load(out_.frame(), 0)});
    } else if (op.is({"trap", "brkpt"})) {
      out_.emit({Op::kTrap});
    } else if (op.is({"nanosleep"})) {
      op.take_type();  // any schedule may follow it anyway
    } else if (op.is({"call"})) {
      lower_call(op);
    } else if (!lower_memory(out_, op) && !lower_cooperation(out_, op)) {
      lower_arithmetic(out_, op);
    }
  }

  void lower_call(const Opcode& op) {
    const Call call(op);
    if (const auto found = functions_.find(call.name); found != functions_.end() && !found->second->is_entry)
      return call_function(call, *found->second);
    const bool prints = call.name == "vprintf";
    if ((!prints && call.name != "__assertfail") || call.arguments.size() < 2)
      refuse(out_.emit({Op::kTrap}).line,
             fmt::format("the machine lacks the function {}", plain_name(call.name)));
    const Slot text = out_.load(out_.read(call.arguments[0]), 0),
               values = out_.load(out_.read(call.arguments[1]), 0);
    const Slot result = out_.temporary();
    out_.emit({.op = prints ? Op::kPrint : Op::kTrap, .d = result, .a = text, .b = values});
    if (!call.results.empty()) out_.store(out_.read(call.results[0]), 0, result);
  }

  bool reaches(const Function& from, const Function& to) const {
    std::vector<const Function*> open{&from};
    std::set<const Function*> seen;
    while (!open.empty()) {
      const Function* function = open.back();
      open.pop_back();
      if (function == &to) return true;
      if (!seen.insert(function).second) continue;
      for (const Statement& statement : function->statements) {
        if (!statement.opcode.starts_with("call")) continue;
        const auto found = functions_.find(Call(Opcode(statement)).name);
        if (found != functions_.end()) open.push_back(found->second);
      }
    }
    return false;
  }

  /// Each function has one set of registers, so a call that may come back to it keeps them in its frame.
  void call_function(const Call& call, const Function& callee) {
    if (call.results.size() != callee.results.size() || call.arguments.size() != callee.parameters.size())
      refuse(0, fmt::format("the function {} is called with other parameters than it has",
                            plain_name(callee.name)));
    if (std::ranges::count(queue_, &callee) == 0) queue_.push_back(&callee);
    if (!saved_ && !function_->is_entry && reaches(callee, *function_)) {
      recurses_ = true;
      saved_ = out_.function_registers();
      saved_at_ = out_.reserve_in_frame(saved_->size() * sizeof(Word));
    }
    const std::vector<Slot> saved = saved_.value_or(std::vector<Slot>());
    for (size_t i = 0; i < saved.size(); ++i)
      out_.store(out_.frame(), saved_at_ + i * sizeof(Word), saved[i]);

    const Slot back = out_.blank_constant();
    out_.store(next_frame(), 0, back);
    size_t offset = Emitter::kFrameAlignment;
    for (const size_t result : callee.results) offset += room_for(result);
    for (size_t i = 0; i < call.arguments.size(); offset += room_for(callee.parameters[i++]))
      copy(call.arguments[i], offset, true);
    out_.assign(out_.stack(), next_frame());
    calls_.emplace_back(out_.here(), &callee);
    out_.emit({.op = Op::kBranch, .c = back});

    if (!function_->is_entry)
      out_.assign(out_.stack(), out_.compute("sub", kU64, out_.stack(), out_.frame_size()));
    offset = Emitter::kFrameAlignment;
    for (size_t i = 0; i < call.results.size(); offset += room_for(callee.results[i++]))
      copy(call.results[i], offset, false);
    for (size_t i = 0; i < saved.size(); ++i)
      out_.assign(saved[i], out_.load(out_.frame(), saved_at_ + i * sizeof(Word)));
  }

  Slot next_frame() { return out_.compute("add", kU64, out_.frame(), out_.frame_size()); }
  size_t room_for(size_t variable) const {
    return rounded_up(out_.syntax().variables[variable].bytes, Emitter::kFrameAlignment);
  }

  /// Copies between one of the caller's variables and the callee's frame.
  void copy(const Operand& variable, size_t offset, bool is_argument) {
    const size_t bytes = out_.size_of(variable);
    const Slot own = out_.read(variable), next = next_frame();
    for (size_t at = 0; at < bytes; at += sizeof(Word)) {
      if (is_argument) {
        out_.store(next, offset + at, out_.load(own, at));
      } else {
        out_.store(own, at, out_.load(next, offset + at));
      }
    }
  }

  const Functions& functions_;
  Emitter out_;
  std::vector<const Function*> queue_;
  std::map<const Function*, uint32_t> starts_;
  std::vector<std::pair<uint32_t, const Function*>> calls_;
  bool recurses_ = false;

  const Function* function_ = nullptr;
  /// Each pair is a branch and the statement that it goes to.
  std::vector<std::pair<uint32_t, size_t>> branches_;
  std::optional<std::vector<Slot>> saved_;
  size_t saved_at_ = 0;
};

/// Returns the region of each variable, except those that hold a function pointer.
std::map<size_t, size_t> place_variables(const Syntax& syntax, std::vector<Variable>& placed) {
  std::map<size_t, size_t> regions;
  std::map<std::string, size_t> by_name;
  size_t total = 0;
  for (size_t index = 0; index < syntax.variables.size(); ++index) {
    const Variable& variable = syntax.variables[index];
    if (variable.space != Space::kGlobal && variable.space != Space::kConstant) continue;
    by_name[variable.name] = regions[index] = placed.size();
    placed.push_back(variable);
    total += variable.bytes;
  }
  if (total > kMaxVariableBytes)
    refuse(0, fmt::format("the kernel's variables are past the limit of {} MiB", kMaxVariableBytes >> 20));
  std::erase_if(regions, [&](const auto& region) {
    Variable& variable = placed[region.second];
    bool names_a_function = false;
    for (const auto& [offset, pointer] : variable.pointers) {
      const auto found = by_name.find(pointer.name);
      names_a_function = names_a_function || found == by_name.end();
      const Word address = found == by_name.end() ? 0 : far_address(found->second) + pointer.bits;
      std::memcpy(&variable.initial[offset], &address, sizeof address);
    }
    variable.name = plain_name(variable.name);
    return names_a_function;
  });
  return regions;
}

}  // namespace

const Program* Module::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      programs, [&](const Program& program) { return program.name == name || program.mangled_name == name; });
  return found == programs.end() ? nullptr : &*found;
}

Module load_module(std::string ptx) {
  const Syntax syntax = parse(ptx);
  Module module{.ptx = std::move(ptx)};
  const std::map<size_t, size_t> far_regions = place_variables(syntax, module.variables);
  Functions functions;
  for (const Function& function : syntax.functions) functions[function.name] = &function;
  size_t instructions = 0;
  for (const Function& function : syntax.functions) {
    if (!function.is_entry) continue;
    std::optional<Linker> linker;
    try {
      module.programs.push_back(linker.emplace(syntax, functions, far_regions, function).link());
    } catch (const KernelError& error) {
      module.programs.push_back(
          {.mangled_name = function.name, .name = plain_name(function.name), .refusal = error});
      instructions += linker ? linker->instructions() : 0;
    }
    instructions += module.programs.back().code.size();
    if (instructions > 4 * kMaxInstructions)
      refuse(0, fmt::format("the kernels are past the limit of {} instructions", kMaxInstructions));
  }
  return module;
}

}  // namespace pixelrace::emu
