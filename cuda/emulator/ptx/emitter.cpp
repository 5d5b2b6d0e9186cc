#include "cuda/emulator/ptx/emitter.hpp"

#include <fmt/format.h>

#include <set>

#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {

Emitter::Emitter(const Syntax& syntax, const std::map<size_t, size_t>& far_regions, const Function& entry)
    : syntax_(syntax), far_regions_(far_regions), constants_{{0, kZeroSlot}} {
  program_.mangled_name = entry.name;
  program_.name = plain_name(entry.name);
  for (const size_t index : entry.parameters) {
    const Variable& parameter = syntax.variables[index];
    const size_t offset = argument_offsets_[index] =
        rounded_up(program_.parameter_bytes, parameter.alignment);
    program_.parameters.push_back({parameter.type, offset, parameter.bytes, parameter.is_array});
    program_.parameter_bytes = offset + parameter.bytes;
  }
  if (program_.parameter_bytes > kMaxParameterBytes)
    refuse(0, fmt::format("the parameters are past the limit of {} bytes", kMaxParameterBytes));
}

void Emitter::begin_function(const Function& function) {
  function_ = &function;
  frame_bytes_ = 0;
  frame_size_ = blank_constant();
  frame_ = function.is_entry ? constant(near_address(kStackRegion)) : stack();
  if (function.is_entry) return;
  reserve_in_frame(sizeof(Word));
  for (const auto* list : {&function.results, &function.parameters}) {
    for (const size_t index : *list) frame_offsets_[index] = reserve_in_frame(syntax_.variables[index].bytes);
  }
}

size_t Emitter::end_function() { return program_.constants[frame_size_ - kConstant] = frame_bytes_; }

size_t Emitter::reserve_in_frame(size_t bytes) {
  return std::exchange(frame_bytes_, frame_bytes_ + rounded_up(bytes, kFrameAlignment));
}

void Emitter::begin_statement(const Statement& statement, const Opcode& opcode) {
  statement_ = &statement;
  opcode_ = &opcode;
  latest_temporary_ = kZeroSlot;
}

Program Emitter::finish(size_t stack_bytes) {
  NearRegion &stack = program_.regions[kStackRegion], &arrays = program_.regions[kLocalArraysRegion];
  stack.bytes = arrays.offset = stack_bytes;
  program_.local_bytes = rounded_up(stack.bytes + arrays.bytes, kFrameAlignment);
  if (program_.local_bytes > kMaxLocalBytes + kRecursionBytes)
    refuse(0, fmt::format("a thread's local memory is past the limit of {} KiB", kMaxLocalBytes >> 10));
  program_.static_shared_bytes = rounded_up(program_.static_shared_bytes, kFrameAlignment);
  if (program_.static_shared_bytes > kMaxSharedBytes)
    refuse(0, fmt::format("a block's shared memory is past the limit of {} KiB", kMaxSharedBytes >> 10));
  for (NearRegion& region : program_.regions) {
    if (region.is_dynamic) region.offset = program_.static_shared_bytes;
  }
  allocate_registers(program_);
  if (program_.registers > kMaxRegisters)
    refuse(0, fmt::format("the kernel is past the limit of {} registers", kMaxRegisters));
  return std::move(program_);
}

Slot Emitter::blank_constant() {
  program_.constants.push_back(0);
  return kConstant + static_cast<Slot>(program_.constants.size() - 1);
}

Slot Emitter::constant(Word value) {
  if (const auto found = constants_.find(value); found != constants_.end()) return found->second;
  const Slot slot = constants_[value] = blank_constant();
  program_.constants.back() = value;
  return slot;
}

Slot Emitter::temporary() { return static_cast<Slot>(program_.registers++); }

Slot Emitter::special(Special::Kind kind, int axis) {
  for (const Special& known : program_.specials) {
    if (known.kind == kind && known.axis == axis) return known.slot;
  }
  const bool is_uniform = kind == Special::Kind::kBlockSize || kind == Special::Kind::kGridSize;
  return program_.specials.emplace_back(Special{kind, axis, is_uniform ? blank_constant() : temporary()})
      .slot;
}

Slot Emitter::read_special(std::string_view name) {
  using Kind = Special::Kind;
  constexpr std::array<std::string_view, 4> kWithAxes{"%ntid.", "%nctaid.", "%tid.", "%ctaid."};
  for (size_t kind = 0; kind < kWithAxes.size(); ++kind) {
    if (name.substr(0, name.size() - 1) == kWithAxes[kind] && name.back() >= 'x' && name.back() <= 'z')
      return special(static_cast<Kind>(kind), name.back() - 'x');
  }
  if (name == "WARP_SZ") return constant(kLanes);
  if (name == "%laneid") return special(Kind::kLane);
  if (name == "%warpid") return special(Kind::kWarp);
  if (name == "%lanemask_eq") return special(Kind::kOwnLane);
  if (name == "%lanemask_lt") return special(Kind::kLowerLanes);
  if (name == "%lanemask_le") return compute("or", kU32, special(Kind::kLowerLanes), special(Kind::kOwnLane));
  if (name == "%lanemask_ge") return compute("not", kU32, special(Kind::kLowerLanes));
  if (name == "%lanemask_gt") return compute("not", kU32, read_special("%lanemask_le"));
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
    // Time passes when it is looked at, so that a loop that waits for it ends.
    const Slot clock = special(Kind::kZero, 2);
    assign(clock, compute("add", kU64, clock, constant(1000)));
    return clock;
  }
  refuse(statement_->line, fmt::format("the machine lacks {}", plain_name(std::string(name))));
}

std::optional<std::pair<Symbol, size_t>> Emitter::look_up(const std::string& name, size_t scope) const {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  for (;; scope = syntax_.scopes[scope].parent) {
    const auto& symbols = syntax_.scopes[scope].symbols;
    auto found = symbols.find(name);
    if (found == symbols.end() && digits < name.size()) found = symbols.find(name.substr(0, digits) + '<');
    if (found != symbols.end()) return std::pair(found->second, scope);
    if (scope == 0) return std::nullopt;
  }
}

Symbol Emitter::symbol(const Operand& operand, Symbol::Kind kind) const {
  const auto found = look_up(operand.name, statement_->scope);
  if (!found || found->first.kind != kind)
    refuse(statement_->line, fmt::format("{} has an operand of the wrong kind", statement_->opcode));
  return found->first;
}

size_t Emitter::label(const Operand& operand) const { return symbol(operand, Symbol::Kind::kLabel).index; }

size_t Emitter::size_of(const Operand& operand) const {
  return syntax_.variables[symbol(operand, Symbol::Kind::kVariable).index].bytes;
}

Slot Emitter::register_named(const std::string& name, size_t scope) {
  const auto [place, is_new] = registers_.try_emplace({scope, name});
  if (is_new) place->second = temporary();
  return place->second;
}

std::vector<Slot> Emitter::function_registers() {
  std::set<Slot> slots;
  for (const Statement& statement : function_->statements) {
    const auto note = [&](const Operand& operand) {
      const auto found = look_up(operand.name, statement.scope);
      if (found && found->first.kind == Symbol::Kind::kRegister)
        slots.insert(register_named(operand.name, found->second));
    };
    for (const Operand& operand : statement.operands) {
      note(operand);
      std::ranges::for_each(operand.items, note);
    }
  }
  return {slots.begin(), slots.end()};
}

Slot Emitter::target(const Operand& operand) {
  if (operand.name == "_") return temporary();
  symbol(operand, Symbol::Kind::kRegister);
  return register_named(operand.name, look_up(operand.name, statement_->scope).value().second);
}

Slot Emitter::read(const Operand& operand, Type type) {
  if (operand.kind == Operand::Kind::kList) opcode_->lacking();
  if (operand.kind != Operand::Kind::kName) return constant(operand.literal(type));
  const auto found = look_up(operand.name, statement_->scope);
  Slot slot = !found                                         ? read_special(operand.name)
              : found->first.kind == Symbol::Kind::kVariable ? address_of(found->first.index)
                                                             : target(operand);
  if (operand.bits != 0) slot = compute("add", kU64, slot, constant(operand.bits));
  return operand.negated ? compute("not", kPredicate, slot) : slot;
}

std::optional<size_t> Emitter::argument_offset(const Operand& operand) const {
  const auto found = look_up(operand.name, statement_->scope);
  if (!found || found->first.kind != Symbol::Kind::kVariable) return std::nullopt;
  const auto offset = argument_offsets_.find(found->first.index);
  return offset == argument_offsets_.end() ? std::nullopt : std::optional(offset->second + operand.bits);
}

Slot Emitter::read_argument(size_t offset, Type type) {
  if (offset >= program_.parameter_bytes) refuse(statement_->line, "this reads past the kernel's parameters");
  return program_.argument_reads.emplace_back(ArgumentRead{offset, type, blank_constant()}).slot;
}

Slot Emitter::shared_address(size_t index) {
  const Variable& variable = syntax_.variables[index];
  std::vector<NearRegion>& regions = program_.regions;
  program_.cooperates = true;
  // All `extern` arrays are the same memory.
  const auto dynamic = std::ranges::find(regions, true, &NearRegion::is_dynamic);
  if (variable.bytes == 0 && dynamic != regions.end())
    return constant(near_address(dynamic - regions.begin()));
  const auto [place, is_new] = shared_regions_.try_emplace(index, regions.size());
  if (is_new) {
    if (regions.size() == kMaxNearRegions) refuse(0, "the kernel has too many shared variables");
    const size_t offset =
        rounded_up(program_.static_shared_bytes, std::clamp<size_t>(variable.alignment, 8, kFrameAlignment));
    regions.push_back({plain_name(variable.name), offset, variable.bytes, variable.bytes == 0});
    program_.static_shared_bytes = offset + variable.bytes;
  }
  return constant(near_address(place->second));
}

Slot Emitter::address_of(size_t index) {
  const Variable& variable = syntax_.variables[index];
  if (variable.space == Space::kShared) return shared_address(index);
  if (variable.space == Space::kGlobal || variable.space == Space::kConstant) {
    if (!far_regions_.contains(index)) refuse(0, "the machine lacks function pointers and virtual functions");
    const auto [place, is_first_use] = variable_slots_.try_emplace(index);
    if (is_first_use) {
      place->second = program_.variable_addresses.emplace_back(blank_constant());
      program_.constants.back() = far_address(far_regions_.at(index));
    }
    return place->second;
  }
  const bool is_new = !frame_offsets_.contains(index);
  if (variable.space == Space::kLocal && function_->is_entry) {
    size_t& used = program_.regions[kLocalArraysRegion].bytes;
    if (is_new) used = (frame_offsets_[index] = rounded_up(used, kFrameAlignment)) + variable.bytes;
    return constant(near_address(kLocalArraysRegion) + frame_offsets_[index]);
  }
  if (is_new) frame_offsets_[index] = reserve_in_frame(variable.bytes);
  const size_t offset = frame_offsets_[index];
  // An argument has no address until it is copied.
  if (const auto argument = argument_offsets_.find(index); argument != argument_offsets_.end()) {
    for (size_t at = 0; at < variable.bytes; at += sizeof(Word))
      store(frame_, offset + at, read_argument(argument->second + at, kU64));
  }
  return compute("add", kU64, frame_, constant(offset));
}

Instruction& Emitter::emit(Instruction instruction) {
  if (here() == 4 * kMaxInstructions)
    refuse(0, fmt::format("the kernel is past the limit of {} instructions", kMaxInstructions));
  latest_temporary_ = kZeroSlot;
  instruction.line = statement_->line;
  return program_.code.emplace_back(instruction);
}

Slot Emitter::compute(std::string_view name, Type type, Slot a, Slot b, Slot c) {
  const Operation operation = find_operation(name, type);
  if (operation.one == nullptr) opcode_->lacking();
  return latest_temporary_ = emit({.d = temporary(), .a = a, .b = b, .c = c, .operation = operation}).d;
}

void Emitter::assign(Slot target, Slot value) {
  if (value != latest_temporary_ || value == kZeroSlot) compute("mov", kU64, value);
  program_.code.back().d = target;
  latest_temporary_ = kZeroSlot;
}

Slot Emitter::load(Slot base, size_t offset, Type type) {
  return latest_temporary_ =
             emit({.op = Op::kLoad, .type = type, .d = temporary(), .a = base, .offset = offset}).d;
}

void Emitter::store(Slot base, size_t offset, Slot value) {
  emit({.op = Op::kStore, .type = kU64, .a = base, .b = value, .offset = offset});
}

}  // namespace pixelrace::emu
