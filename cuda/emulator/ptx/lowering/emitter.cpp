#include "cuda/emulator/ptx/lowering/emitter.hpp"

#include <fmt/format.h>

#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {

Emitter::Emitter(const Syntax& syntax, const CallGraph& graph, const std::map<size_t, size_t>& far_regions,
                 const Function& entry)
    : syntax_(syntax), graph_(graph), far_regions_(far_regions) {
  program_.most_threads = entry.most_threads;
  program_.is_as_written = syntax.is_as_written;
  for (const size_t index : entry.parameters) {
    const Variable& parameter = syntax.variables[index];
    const size_t offset = argument_offsets_[index] =
        rounded_up(program_.parameter_bytes, parameter.alignment);
    const bool is_declared = entry.signature.size() == entry.parameters.size();
    program_.parameters.push_back(
        {parameter.type, offset, parameter.bytes, parameter.is_array,
         is_declared ? entry.signature[program_.parameters.size()] : Declaration()});
    program_.parameter_bytes = offset + parameter.bytes;
  }
  if (program_.parameter_bytes > kMaxParameterBytes)
    refuse(0, fmt::format("the parameters are past the limit of {} bytes", kMaxParameterBytes));
}

void Emitter::begin_function(const Function& function) {
  frame_bytes_ = 0;
  frame_offsets_.clear();
  frame_size_ = blank_constant();
  frame_ = function.is_entry ? constant(near_address(kStackRegion)) : stack();
  if (!function.is_entry) {
    reserve_in_frame(sizeof(Word));
    for (const auto* list : {&function.results, &function.parameters}) {
      for (const size_t index : *list)
        frame_offsets_[index] = reserve_in_frame(syntax_.variables[index].bytes);
    }
  }
  instances_.clear();
  begin_instance({&function});
}

size_t Emitter::end_function() { return program_.constants[frame_size_ - kConstant] = frame_bytes_; }

void Emitter::begin_inlined(const Function& callee, const Call& call) {
  Instance inlined{&callee, statement_, opcode_, static_cast<uint32_t>(program_.calls.size())};
  program_.calls.push_back({line(), instances_.back().call});
  const auto bind = [&](size_t own, const Operand& given) {
    const std::optional<Slot> scalar = parameter_register(given);
    if (scalar.has_value() == syntax_.variables[own].is_array) opcode_->lacking();
    if (scalar) {
      inlined.scalars[own] = *scalar;
    } else {
      inlined.aliases[own] = symbol(given, Symbol::Kind::kVariable).index;
    }
  };
  for (size_t i = 0; i < call.results.size(); ++i) bind(callee.results[i], call.results[i]);
  for (size_t i = 0; i < call.arguments.size(); ++i) bind(callee.parameters[i], call.arguments[i]);
  begin_instance(std::move(inlined));
}

void Emitter::end_inlined() {
  begin_statement(*instances_.back().statement, *instances_.back().opcode);
  instances_.pop_back();
}

void Emitter::begin_instance(Instance instance) {
  instance.is_in_library = CallGraph::is_in_library(*instance.function);
  instance.start = here();
  instances_.push_back(std::move(instance));
  statement_ = nullptr;
  if (!program_.is_as_written || instances_.back().is_in_library) return;
  emit({Op::kDeclare});  // declare_registers() fills it in
  for (const size_t local : function().locals) {
    const Slot address = address_of(local);
    emit({.op = Op::kDeclare, .a = address, .offset = syntax_.variables[local].bytes});
  }
}

size_t Emitter::reserve_in_frame(size_t bytes) {
  return std::exchange(frame_bytes_, frame_bytes_ + rounded_up(bytes, kFrameAlignment));
}

void Emitter::begin_statement(const Statement& statement, const Opcode& opcode) {
  statement_ = &statement;
  opcode_ = &opcode;
  latest_temporary_ = kZeroSlot;
}

bool Emitter::is_within(std::string_view part_of_a_name) const {
  return std::ranges::any_of(instances_, [&](const Instance& each) {
    return each.function->name.find(part_of_a_name) != std::string::npos;
  });
}

int Emitter::line() const {
  const bool has_its_own = statement_ != nullptr && statement_->line != 0;
  return has_its_own ? statement_->line : program_.calls[instances_.back().call].line;
}

Program Emitter::finish(size_t most_local_bytes) {
  if (program_.is_as_written) declare_registers(draft_);
  simplify(draft_);
  allocate_registers(draft_);
  mark_skipped_barriers(program_);
  program_.has_a_fence = std::ranges::count(program_.code, Op::kFence, &Instruction::op) > 0;
  if (program_.registers > kMaxRegisters)
    refuse(0, fmt::format("the kernel is past the limit of {} registers", kMaxRegisters));
  for (NearRegion& region : program_.local_regions) {
    region.offset = program_.local_bytes;
    program_.local_bytes += rounded_up(region.bytes, sizeof(Word));
  }
  if (program_.local_bytes > most_local_bytes)
    refuse(0, fmt::format("a thread's local memory is past the limit of {} KiB", kMaxLocalBytes >> 10));
  program_.static_shared_bytes = rounded_up(program_.static_shared_bytes, kFrameAlignment);
  if (program_.static_shared_bytes > kMaxSharedBytes)
    refuse(0, fmt::format("a block's shared memory is past the limit of {} KiB", kMaxSharedBytes >> 10));
  for (NearRegion& region : program_.shared_regions) {
    if (region.is_dynamic) region.offset = program_.static_shared_bytes;
    region.offset += program_.reserved_shared_bytes;
  }
  if (reserved_region_) program_.shared_regions[*reserved_region_].offset = 0;
  return std::move(program_);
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
  if (name == "%reserved_smem_offset_1") return reserved_shared_address();
  if (std::ranges::count(syntax_.functions, name, &Function::name) > 0)
    refuse(line(), "the machine lacks dynamic parallelism: kernels that launch kernels");
  if (name == "%envreg1" || name == "%envreg2") {
    // These are the high and the low half of the address.
    if (!program_.grid_workspace) program_.grid_workspace = blank_constant();
    return compute("shr", kU64, *program_.grid_workspace, constant(name.back() == '1' ? 32 : 0));
  }
  refuse(line(), fmt::format("the machine lacks {}", plain_name(std::string(name))));
}

Symbol Emitter::symbol(const Operand& operand, Symbol::Kind kind) const {
  const auto found = syntax_.look_up(operand.name, statement_->scope);
  if (!found || found->first.kind != kind)
    refuse(line(), fmt::format("{} has an operand of the wrong kind", statement_->opcode));
  return found->first;
}

size_t Emitter::label(const Operand& operand) const { return symbol(operand, Symbol::Kind::kLabel).index; }

const Variable& Emitter::variable_named(const Operand& operand) const {
  return syntax_.variables[symbol(operand, Symbol::Kind::kVariable).index];
}

bool Emitter::names_register(const Operand& operand) const {
  const auto found = syntax_.look_up(operand.name, statement_->scope);
  return found && found->first.kind == Symbol::Kind::kRegister;
}

Slot Emitter::named_register() {
  const Slot slot = temporary();
  if (!instances_.back().is_in_library) draft_.births[slot] = instances_.back().start;
  return slot;
}

Slot Emitter::target(const Operand& operand) {
  if (operand.name == "_") return temporary();
  const size_t bytes = register_bytes(operand),
               scope = syntax_.look_up(operand.name, statement_->scope).value().second;
  const auto [place, is_new] = instances_.back().registers.try_emplace({scope, operand.name});
  if (is_new) draft_.sizes[place->second = named_register()] = bytes;
  return place->second;
}

std::optional<Slot> Emitter::parameter_register(const Operand& operand) {
  const auto found = syntax_.look_up(operand.name, statement_->scope);
  if (!found || found->first.kind != Symbol::Kind::kVariable) return std::nullopt;
  const size_t index = found->first.index;
  const Variable& named = syntax_.variables[index];
  const bool is_in_frame = depth_of_inlining() == 0 && found->second == function().scope;
  if (named.space != Space::kParameter || named.is_array || is_in_frame) return std::nullopt;
  const auto [place, is_new] = instances_.back().scalars.try_emplace(index);
  if (is_new) place->second = named_register();
  return place->second;
}

Slot Emitter::read(const Operand& operand, Type type) {
  if (operand.kind == Operand::Kind::kList) opcode_->lacking();
  if (operand.kind != Operand::Kind::kName) return constant(operand.literal(type));
  const auto found = syntax_.look_up(operand.name, statement_->scope);
  if (const std::optional<Word> function = found ? std::nullopt : graph_.address_of(operand.name))
    return constant(*function);
  Slot slot = !found                                         ? read_special(operand.name)
              : found->first.kind == Symbol::Kind::kVariable ? address_of(found->first.index)
                                                             : target(operand);
  if (operand.bits != 0) slot = compute("add", kU64, slot, constant(operand.bits));
  return operand.negated ? compute("not", kPredicate, slot) : slot;
}

std::optional<size_t> Emitter::argument_offset(const Operand& operand) const {
  const auto found = syntax_.look_up(operand.name, statement_->scope);
  if (!found || found->first.kind != Symbol::Kind::kVariable) return std::nullopt;
  const auto offset = argument_offsets_.find(found->first.index);
  return offset == argument_offsets_.end() ? std::nullopt : std::optional(offset->second + operand.bits);
}

Slot Emitter::read_argument(size_t offset, Type type) {
  if (offset >= program_.parameter_bytes) refuse(line(), "this reads past the kernel's parameters");
  return program_.argument_reads.emplace_back(ArgumentRead{offset, type, blank_constant()}).slot;
}

Slot Emitter::shared_address(size_t index) {
  const Variable& shared = syntax_.variables[index];
  std::vector<NearRegion>& regions = program_.shared_regions;
  program_.cooperates = true;
  // All `extern` arrays are the same memory.
  const auto dynamic = std::ranges::find(regions, true, &NearRegion::is_dynamic);
  if (shared.bytes == 0 && dynamic != regions.end())
    return constant(near_address(kFirstSharedRegion + (dynamic - regions.begin())));
  const auto [place, is_new] = near_regions_.try_emplace(index, kFirstSharedRegion + regions.size());
  if (is_new) {
    if (place->second == kMaxNearRegions) refuse(0, "the kernel has too many shared variables");
    const size_t offset =
        rounded_up(program_.static_shared_bytes, std::clamp<size_t>(shared.alignment, 8, kFrameAlignment));
    regions.push_back(
        {plain_name(shared.name), offset, shared.bytes, shared.bytes == 0, shared.declared.type,
         shared.declared.line,
         shared.declared.type != nullptr && shared.declared.type->name.starts_with("block_tile_memory")});
    program_.static_shared_bytes = offset + shared.bytes;
  }
  return constant(near_address(place->second));
}

Slot Emitter::reserved_shared_address() {
  constexpr size_t kReservedBytes = 1024;
  std::vector<NearRegion>& regions = program_.shared_regions;
  if (std::exchange(program_.reserved_shared_bytes, kReservedBytes) == 0) {
    if (kFirstSharedRegion + regions.size() == kMaxNearRegions)
      refuse(0, "the kernel has too many shared variables");
    reserved_region_ = regions.size();
    regions.push_back(
        {.name = "the groups' own shared memory", .bytes = kReservedBytes, .is_of_the_groups = true});
  }
  return constant(near_address(kFirstSharedRegion + reserved_region_.value()));
}

/// A function that is not recursive runs once at a time, so all its copies share their regions.
std::optional<Slot> Emitter::local_address(size_t index) {
  const Variable& local = syntax_.variables[index];
  std::vector<NearRegion>& regions = program_.local_regions;
  if (!near_regions_.contains(index)) {
    if (graph_.is_recursive(function()) || regions.size() == kFirstSharedRegion) return std::nullopt;
    near_regions_[index] = regions.size();
    const Declaration& declared = local.declared;
    regions.push_back({declared.name.empty() ? "a local array" : declared.name, 0, local.bytes + local.lead,
                       false, declared.type, declared.line});
  }
  return constant(near_address(near_regions_[index]) + local.lead);
}

Slot Emitter::address_of(size_t index) {
  const Variable& variable = syntax_.variables[index];
  if (variable.space == Space::kShared) return shared_address(index);
  if (variable.space == Space::kGlobal || variable.space == Space::kConstant) {
    if (variable.is_external)
      refuse(line(),
             fmt::format("no file that is linked with this one defines {}", plain_name(variable.name)));
    if (!far_regions_.contains(index)) refuse(0, "the machine lacks function pointers and virtual functions");
    const auto [place, is_first_use] = variable_slots_.try_emplace(index);
    if (is_first_use) {
      place->second = program_.variable_addresses.emplace_back(blank_constant());
      program_.constants.back() = far_address(far_regions_.at(index));
    }
    return place->second;
  }
  if (const std::optional<Slot> local = variable.space == Space::kLocal ? local_address(index) : std::nullopt)
    return *local;
  const Instance& instance = instances_.back();
  if (const auto alias = instance.aliases.find(index); alias != instance.aliases.end()) index = alias->second;
  if (!frame_offsets_.contains(index))
    frame_offsets_[index] = reserve_in_frame(variable.bytes + variable.lead) + variable.lead;
  const size_t offset = frame_offsets_[index];
  // An argument has no address until it is copied.
  if (const auto scalar = instance.scalars.find(index); scalar != instance.scalars.end())
    store(frame_, offset, scalar->second);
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
  instruction.line = line();
  instruction.call = instances_.back().call;
  instruction.is_in_library =
      instances_.back().is_in_library ||
      (instruction.op == Op::kCompute && statement_ != nullptr && statement_->is_a_librarys);
  return program_.code.emplace_back(instruction);
}

Slot Emitter::compute(std::string_view name, Type type, Slot a, Slot b, Slot c) {
  const Operation operation = find_operation(name, type);
  if (operation.one == nullptr) opcode_->lacking();
  return compute(operation, a, b, c);
}

Slot Emitter::compute(const Operation& operation, Slot a, Slot b, Slot c) {
  return latest_temporary_ = emit({.d = temporary(), .a = a, .b = b, .c = c, .operation = operation}).d;
}

uint32_t Emitter::branch(Slot predicate, bool when) {
  emit({.op = Op::kBranch, .when = when, .a = predicate});
  return here() - 1;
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
