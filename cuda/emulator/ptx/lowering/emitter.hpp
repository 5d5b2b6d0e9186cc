#pragma once

#include "cuda/emulator/ptx/lowering/call_graph.hpp"
#include "cuda/emulator/ptx/opcode.hpp"
#include "cuda/emulator/ptx/passes/draft.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

/// Builds one program: turns names into slots and addresses, and appends instructions.
class Emitter {
 public:
  /// `far_regions` gives the region of each global and constant variable that a kernel may use.
  Emitter(const Syntax& syntax, const CallGraph& graph, const std::map<size_t, size_t>& far_regions,
          const Function& entry);

  /// Call it before the statements of the entry, and of each function that is really called.
  void begin_function(const Function& function);
  /// Returns the size of the function's stack frame.
  size_t end_function();
  /// The statements between these two are those of the callee of the present statement.
  void begin_inlined(const Function& callee, const Call& call);
  void end_inlined();
  const Function& function() const { return *instances_.back().function; }
  size_t depth_of_inlining() const { return instances_.size() - 1; }
  /// Says whether the present function, or one that it is inlined in, has this in its mangled name.
  bool is_within(std::string_view part_of_a_name) const;
  void begin_statement(const Statement& statement, const Opcode& opcode);
  /// Runs the passes over the code.
  Program finish(size_t most_local_bytes);

  Slot constant(Word value) { return draft_.constant(value); }
  /// Gives a constant that nothing else shares, so that its value may be set later.
  Slot blank_constant() { return draft_.blank_constant(); }
  Slot temporary();
  Slot special(Special::Kind kind, int axis = 0);
  /// Gives the carry flag, which `add.cc` and its like set.
  Slot carry() { return special(Special::Kind::kZero, 0); }

  Slot read(const Operand& operand, Type type = kU64);
  Slot target(const Operand& operand);
  bool names_register(const Operand& operand) const;
  size_t register_bytes(const Operand& operand) const {
    return symbol(operand, Symbol::Kind::kRegister).index;
  }
  /// Gives the register that stands for a scalar argument or result of a call, if that is what `operand`
  /// names.
  std::optional<Slot> parameter_register(const Operand& operand);
  /// Gives the offset of a kernel's argument, if that is what `operand` names.
  std::optional<size_t> argument_offset(const Operand& operand) const;
  Slot read_argument(size_t offset, Type type);
  /// Gives the index of the statement that a label stands before.
  size_t label(const Operand& operand) const;
  const Variable& variable_named(const Operand& operand) const;

  /// Appends the instruction, on the present statement's line.
  Instruction& emit(Instruction instruction);
  Slot compute(std::string_view name, Type type, Slot a, Slot b = kZeroSlot, Slot c = kZeroSlot);
  Slot compute(const Operation& operation, Slot a, Slot b = kZeroSlot, Slot c = kZeroSlot);
  /// Returns the branch's place. With no predicate it is always taken.
  uint32_t branch(Slot predicate = kZeroSlot, bool when = false);
  /// Makes the branch go to the next instruction that is appended.
  void land(uint32_t branch) { program_.code[branch].target = here(); }
  /// `value` must not be used again if it is a temporary.
  void assign(Slot target, Slot value);
  void assign(const Operand& operand, Slot value) { assign(target(operand), value); }
  /// These two are plain accesses, which ask for no alignment.
  Slot load(Slot base, size_t offset, Type type = kU64);
  void store(Slot base, size_t offset, Slot value);

  /// These give the start of the present function's stack frame, and a constant that will hold its size.
  Slot frame() const { return frame_; }
  Slot frame_size() const { return frame_size_; }
  /// Gives the stack pointer. A frame holds the return address, the results and then the parameters.
  Slot stack() { return special(Special::Kind::kZero, kStackPointerAxis); }

  size_t reserve_in_frame(size_t bytes);

  const Syntax& syntax() const { return syntax_; }
  Program& program() { return program_; }
  uint32_t here() const { return static_cast<uint32_t>(program_.code.size()); }

 private:
  /// One copy of a function's statements, with registers of its own.
  struct Instance {
    const Function* function;
    /// An inlined copy was made for this statement of the instance before it.
    const Statement* statement = nullptr;
    const Opcode* opcode = nullptr;
    /// This indexes Program::calls, and `start` the code.
    uint32_t call = 0, start = 0;
    bool is_in_library = false;
    std::map<std::pair<size_t, std::string>, Slot> registers;
    /// A scalar parameter is a register. An inlined copy's other parameters are the caller's own variables.
    std::map<size_t, Slot> scalars;
    std::map<size_t, size_t> aliases;
  };

  void begin_instance(Instance instance);
  int line() const;
  Slot named_register();
  Symbol symbol(const Operand& operand, Symbol::Kind kind) const;
  Slot read_special(std::string_view name);
  Slot address_of(size_t variable);
  Slot shared_address(size_t variable);
  Slot reserved_shared_address();
  /// Gives nothing if the variable must lie in the stack frame.
  std::optional<Slot> local_address(size_t variable);

  const Syntax& syntax_;
  const CallGraph& graph_;
  const std::map<size_t, size_t>& far_regions_;
  Draft draft_;
  Program& program_ = draft_.program;
  std::map<size_t, Slot> variable_slots_;
  /// Each maps a variable to its near region, or to its offset in the arguments or in the present frame.
  std::map<size_t, size_t> near_regions_, argument_offsets_, frame_offsets_;
  /// This indexes Program::shared_regions.
  std::optional<size_t> reserved_region_;
  Slot latest_temporary_ = kZeroSlot;

  std::vector<Instance> instances_;
  const Statement* statement_ = nullptr;
  const Opcode* opcode_ = nullptr;
  Slot frame_ = kZeroSlot, frame_size_ = kZeroSlot;
  size_t frame_bytes_ = 0;
};

/// Each returns false if the opcode is not of its kind.
bool lower_memory(Emitter& out, Opcode& opcode);
bool lower_cooperation(Emitter& out, Opcode& opcode);
bool lower_textures(Emitter& out, Opcode& opcode);
/// Takes every opcode that the others do not.
void lower_arithmetic(Emitter& out, Opcode& opcode);

/// Lowers the kernel, with all that it calls. Throws KernelError.
Program link(Emitter& out, const CallGraph& graph, const Function& entry, size_t recursion_bytes);

}  // namespace pixelrace::emu
