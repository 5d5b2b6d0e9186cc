#pragma once

#include "cuda/emulator/ptx/opcode.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

/// Builds one program: turns names into slots and addresses, and appends instructions.
class Emitter {
 public:
  /// `far_regions` gives the region of each global and constant variable that a kernel may use.
  Emitter(const Syntax& syntax, const std::map<size_t, size_t>& far_regions, const Function& entry);

  /// Call it before each function's statements.
  void begin_function(const Function& function);
  /// Returns the size of the function's stack frame.
  size_t end_function();
  void begin_statement(const Statement& statement, const Opcode& opcode);
  /// Gives registers their final places.
  Program finish(size_t stack_bytes);

  Slot constant(Word value);
  /// Gives a constant that nothing else shares, so that its value may be set later.
  Slot blank_constant();
  Slot temporary();
  Slot special(Special::Kind kind, int axis = 0);
  /// Gives the carry flag, which `add.cc` and its like set.
  Slot carry() { return special(Special::Kind::kZero, 0); }

  Slot read(const Operand& operand, Type type = kU64);
  Slot target(const Operand& operand);
  /// Gives the offset of a kernel's argument, if that is what `operand` names.
  std::optional<size_t> argument_offset(const Operand& operand) const;
  Slot read_argument(size_t offset, Type type);
  /// Gives the index of the statement that a label stands before.
  size_t label(const Operand& operand) const;
  /// Gives the size of the variable that `operand` names.
  size_t size_of(const Operand& operand) const;
  /// Lists every register that the present function names.
  std::vector<Slot> function_registers();

  /// Appends the instruction, on the present statement's line.
  Instruction& emit(Instruction instruction);
  Slot compute(std::string_view name, Type type, Slot a, Slot b = kZeroSlot, Slot c = kZeroSlot);
  /// `value` must not be used again if it is a temporary.
  void assign(Slot target, Slot value);
  void assign(const Operand& operand, Slot value) { assign(target(operand), value); }
  /// These two access local memory.
  Slot load(Slot base, size_t offset, Type type = kU64);
  void store(Slot base, size_t offset, Slot value);

  /// These give the start of the present function's stack frame, and a constant that will hold its size.
  Slot frame() const { return frame_; }
  Slot frame_size() const { return frame_size_; }
  /// Gives the stack pointer. A frame holds the return address, the results and then the parameters.
  Slot stack() { return special(Special::Kind::kZero, 1); }
  static constexpr size_t kFrameAlignment = 16;
  size_t reserve_in_frame(size_t bytes);

  const Syntax& syntax() const { return syntax_; }
  Program& program() { return program_; }
  uint32_t here() const { return static_cast<uint32_t>(program_.code.size()); }

 private:
  /// Finds a symbol, together with the scope that declares it.
  std::optional<std::pair<Symbol, size_t>> look_up(const std::string& name, size_t scope) const;
  Symbol symbol(const Operand& operand, Symbol::Kind kind) const;
  Slot register_named(const std::string& name, size_t scope);
  Slot read_special(std::string_view name);
  Slot address_of(size_t variable);
  Slot shared_address(size_t variable);

  const Syntax& syntax_;
  const std::map<size_t, size_t>& far_regions_;
  Program program_;
  std::map<Word, Slot> constants_;
  std::map<size_t, Slot> variable_slots_;
  std::map<std::pair<size_t, std::string>, Slot> registers_;
  /// Each maps a variable to its shared region, or to its offset in the arguments or in its frame.
  std::map<size_t, size_t> shared_regions_, argument_offsets_, frame_offsets_;
  Slot latest_temporary_ = kZeroSlot;

  const Function* function_ = nullptr;
  const Statement* statement_ = nullptr;
  const Opcode* opcode_ = nullptr;
  Slot frame_ = kZeroSlot, frame_size_ = kZeroSlot;
  size_t frame_bytes_ = 0;
};

/// Each returns false if the opcode is not of its kind.
bool lower_memory(Emitter& out, Opcode& opcode);
bool lower_cooperation(Emitter& out, Opcode& opcode);
/// Takes every opcode that the other two do not.
void lower_arithmetic(Emitter& out, Opcode& opcode);

/// Replaces registers that only ever hold a constant, and lets short-lived ones share a place.
void allocate_registers(Program& program);

}  // namespace pixelrace::emu
