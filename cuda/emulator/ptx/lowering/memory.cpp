#include <span>

#include "cuda/emulator/ptx/lowering/halves.hpp"
#include "cuda/emulator/ptx/lowering/sequence.hpp"

namespace pixelrace::emu {
namespace {

std::string_view take_space(Opcode& op) {
  const std::string_view space = op.take({"global", "shared", "shared::cta", "shared::cluster", "local",
                                          "const", "param", "param::entry", "param::func"});
  return space.substr(0, space.find(':'));
}

/// Holds what loads, stores and atomics have in common. Acquiring and releasing become fences.
class MemoryInstruction {
 public:
  MemoryInstruction(Emitter& out, Opcode& op, Op kind)
      : out_(out), op_(op), space_(take_space(op)), narrow_(take_narrow_type(op)) {
    op.take_cache_hints();
    op.take("mmio");
    const std::string_view order = op.take({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"});
    acquires_ = order == "acquire" || order == "acq_rel";
    // These cache operators bypass the cache that a stale value would come from.
    const std::string_view cache = op.take({"cg", "cv", "ca", "cs", "lu", "wb", "wt"});
    const std::string_view scope = op.take({"cta", "gpu", "sys"});
    pattern_ = {
        .op = kind,
        .type = narrow_ ? Type{Type::Kind::kBits, static_cast<uint8_t>(2 * narrow_->count)} : op.take_type(),
        .order = order == "volatile"                                          ? Order::kVolatile
                 : kind == Op::kAtomic || (!order.empty() && order != "weak") ? Order::kAtomic
                                                                              : Order::kPlain,
        .within_block = scope == "cta",
        .reaches_host = scope == "sys",
        .is_narrow = space_ == "shared" || space_ == "local",
        .is_fresh = cache == "cg" || cache == "cv",
        .is_read_only = op.take("nc")};
    if (pattern_.type == kPredicate || (narrow_ && narrow_->format.bits() != 16)) op.lacking();
    if (pattern_.is_read_only) out.program().uses_read_only_cache = true;
    if (order == "release" || order == "acq_rel") fence();
  }

  void load() {
    const std::span<const Operand> targets = elements(op_[0]);
    const Type type = pattern_.type;
    if (const std::optional<size_t> offset = out_.argument_offset(op_[1])) {
      for (size_t i = 0; i < targets.size(); ++i)
        out_.assign(targets[i], out_.read_argument(*offset + i * type.bytes, type));
      return;
    }
    if (const std::optional<Slot> scalar = scalar_parameter(op_[1], targets.size())) {
      const bool fills_it = type.is_float() || out_.register_bytes(targets[0]) == type.bytes;
      return out_.assign(targets[0], fills_it ? *scalar : out_.compute("extend", type, *scalar));
    }
    set_address(op_[1], targets.size());
    if (targets.size() == 1) {
      const Slot target = out_.target(targets[0]);
      emit_piece(0).d = target;
    } else {
      std::vector<Slot> pieces;
      for (size_t i = 0; i < targets.size(); i += together_)
        pieces.push_back(emit_piece(i).d = out_.temporary());
      for (size_t i = 0; i < targets.size(); ++i) {
        const Slot moved =
            out_.compute("shr", kU64, pieces[i / together_], out_.constant(i % together_ * type.bits()));
        out_.assign(targets[i], type.is_float() ? moved : out_.compute("extend", type, moved));
      }
    }
    if (acquires_) fence();
  }

  void store() {
    const std::span<const Operand> values = elements(op_[1]);
    const Type type = pattern_.type;
    if (const std::optional<Slot> scalar = scalar_parameter(op_[0], values.size()))
      return out_.assign(*scalar, out_.read(values[0], type));
    set_address(op_[0], values.size());
    for (size_t first = 0; first < values.size(); first += together_) {
      Slot piece = out_.read(values[first], type);
      for (size_t i = 1; i < together_; ++i) {
        piece = out_.compute("bfi", kU64, out_.read(values[first + i], type), piece,
                             out_.constant(Word(type.bits()) << 32 | i * type.bits()));
      }
      emit_piece(first).b = piece;
    }
  }

  /// Each element of a vector is an atomic of its own.
  void atomic() {
    const size_t first = op_.is({"red"}) ? 0 : 1;
    const Type type = pattern_.type;
    const std::string_view name =
        op_.take({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
    const Operation operation = narrow_ ? atomic_addition(*narrow_) : find_operation(name, type);
    if (operation.one == nullptr || (narrow_ && (name != "add" || !op_.take("noftz")))) op_.lacking();
    const std::span<const Operand> values = elements(op_[first + 1]);
    const std::span<const Operand> results = op_[0].items.empty() ? std::span(&op_[0], 1) : op_[0].items;
    if (first > 0 && results.size() != values.size()) op_.lacking();
    set_address(op_[first], values.size());
    together_ = 1;
    const Slot c = name == "cas" ? out_.read(op_[first + 2], type) : kZeroSlot;
    std::vector<std::pair<Slot, Slot>> moves;
    for (size_t i = 0; i < values.size(); ++i) {
      const Slot b = out_.read(values[i], type);
      const Slot target = first == 0 ? out_.temporary() : out_.target(results[i]);
      // The executors set the result before they have done with the operands.
      const Slot old = target == b || target == c || values.size() > 1 ? out_.temporary() : target;
      Instruction& made = emit_piece(i);
      made.continues = false;
      made.operation = operation;
      made.d = old;
      made.b = b;
      made.c = c;
      if (old != target && first > 0) moves.emplace_back(target, old);
    }
    for (const auto& [target, old] : moves) out_.assign(target, old);
    if (acquires_) fence();
  }

 private:
  void fence() { out_.emit({Op::kFence}).within_block = pattern_.within_block; }

  std::optional<Slot> scalar_parameter(const Operand& address, size_t count) {
    const std::optional<Slot> slot = out_.parameter_register(address);
    if (slot && (address.bits != 0 || count != 1)) op_.lacking();
    return slot;
  }

  std::span<const Operand> elements(const Operand& operand) {
    const std::string_view vector = op_.take({"v2", "v4"});
    if (operand.kind != Operand::Kind::kList && vector.empty()) return {&operand, 1};
    if (operand.items.size() != (vector.empty() ? 1U : vector[1] - '0')) op_.lacking();
    return operand.items;
  }

  /// A vector moves in pieces of up to 64 bits, which cannot tear.
  void set_address(Operand address, size_t count) {
    pattern_.offset = std::exchange(address.bits, 0);
    pattern_.a = out_.read(address);
    element_bytes_ = pattern_.type.bytes;
    together_ = std::min(count, sizeof(Word) / element_bytes_);
    pattern_.alignment = std::max(static_cast<uint8_t>(count * element_bytes_), op_.alignment());
  }

  Instruction& emit_piece(size_t element) {
    Instruction& made = out_.emit(pattern_);
    made.continues = element > 0;

    made.offset += element * element_bytes_;
    if (together_ > 1) made.type = {Type::Kind::kBits, static_cast<uint8_t>(together_ * element_bytes_)};
    if (element > 0) made.alignment = made.type.bytes;
    return made;
  }

  Emitter& out_;
  Opcode& op_;
  std::string_view space_;
  std::optional<NarrowType> narrow_;
  Instruction pattern_;
  bool acquires_;
  size_t element_bytes_ = 0, together_ = 1;
};

void lower_space_test(Emitter& out, Opcode& op) {
  const std::string_view space = take_space(op);
  const Word shared = Word{kFirstSharedRegion + 1} << kNearShift, far = Word{1} << kFarShift;
  const auto [low, high] = space == "global"   ? std::pair(far, ~Word{0})
                           : space == "shared" ? std::pair(shared, far)
                           : space == "local"  ? std::pair(Word{1} << kNearShift, shared)
                                               : std::pair(far, far);
  if (low == high) op.lacking();
  const Slot above = out.compute("sub", kU64, out.read(op[1]), out.constant(low));
  out.assign(op[0], out.compute("compare", kU64, above, out.constant(high - low), out.constant(kLess)));
}

}  // namespace

bool lower_memory(Emitter& out, Opcode& op) {
  if (op.is({"ld", "ldu"})) {
    MemoryInstruction(out, op, Op::kLoad).load();
  } else if (op.is({"st"})) {
    MemoryInstruction(out, op, Op::kStore).store();
  } else if (op.is({"atom", "red"})) {
    MemoryInstruction(out, op, Op::kAtomic).atomic();
  } else if (op.is({"cp", "mbarrier"})) {
    lower_asynchronous(out, op);
  } else if (op.is({"fence"}) && op.take("proxy")) {
    // Asynchronous copies see memory as their thread does.
    if (!op.take("async")) op.lacking();
    take_space(op);
  } else if (op.is({"membar", "fence"})) {
    op.take("mbarrier_init");
    const bool is_sequential = op.take({"sc", "acq_rel", "acquire", "release"}) == "sc" || op.is({"membar"});
    out.emit({.op = Op::kFence,
              .within_block = op.take({"cta", "cluster", "gl", "gpu", "sys"}).starts_with('c'),
              .is_sequential = is_sequential});
  } else if (op.is({"cvta"})) {
    // An address is the same in every space.
    op.take("to");
    take_space(op);
    op.take_type();
    out.assign(op[0], out.read(op[1]));
  } else if (op.is({"prefetch", "applypriority"})) {
    take_space(op);
    op.take_cache_hints();  // it never faults
  } else if (op.is({"createpolicy"})) {
    op.take({"fractional", "range"});
    op.take_cache_hints();
    out.assign(op[0], out.read({Operand::Kind::kInteger}, op.take_type()));
  } else if (op.is({"isspacep"})) {
    lower_space_test(out, op);
  } else {
    return false;
  }
  return true;
}

}  // namespace pixelrace::emu
