#include <cfenv>

#include "cuda/emulator/ptx/lowering/halves.hpp"
#include "cuda/emulator/ptx/lowering/sequence.hpp"

namespace pixelrace::emu {
namespace {

class Arithmetic {
 public:
  Arithmetic(Emitter& out, Opcode& opcode) : out_(out), op_(opcode), flushes_(opcode.take("ftz")) {}

  void lower() {
    if (op_.is({"setp", "set"})) return comparison();
    const Type type = op_.take_type();
    if (op_.is({"cvt"})) {
      const Type from = op_.take_type();
      return out_.assign(op_[0], conversion(type, from, out_.read(op_[1], from)));
    }
    if (op_.is({"mov"})) return move(type);
    out_.assign(op_[0], op_.is({"selp", "slct"}) ? selection(type)
                        : type.is_float()        ? real(type)
                                                 : integer(type));
  }

  Slot conversion(Type to, Type from, Slot value) {
    value = flush(value, from);
    const std::string_view whole = op_.take({"rni", "rzi", "rmi", "rpi"});
    if (!whole.empty() && (to.is_float() || whole != "rzi")) value = out_.compute(whole, from, value);
    if (to.is_float()) {
      const bool is_small = from.bytes < 4;
      if (is_small) value = extend(value, from);
      return rounded(out_.compute(to.bytes == 4 ? "to.f32" : "to.f64", is_small ? kS32 : from, value), to);
    }
    const bool saturates = op_.take("sat");
    if (from.is_float()) {
      const std::string name = std::string(to.is_signed() ? "to.s" : "to.u") + (to.bytes == 8 ? "64" : "32");
      value = out_.compute(name, from, value);
      return to.bytes < 4 ? clamp_to(to, value, to.is_signed()) : value;
    }
    if (saturates) return clamp_to(to, extend(value, from), from.is_signed());
    if (to.bytes > from.bytes) value = extend(value, from);
    return to.bytes > from.bytes && to.bytes >= 4 ? value : extend(value, to);
  }

 private:
  Slot flush(Slot value, Type type) {
    return flushes_ && type == kF32 ? out_.compute("flush", kF32, value) : value;
  }

  Slot input(size_t index, Type type) { return flush(out_.read(op_[index], type), type); }
  Slot optional_input(size_t index, Type type) {
    return index < op_.operand_count() ? input(index, type) : kZeroSlot;
  }

  /// Applies the opcode's rounding to the operation that made `value`.
  Slot rounded(Slot value, Type type) {
    const std::string_view mode = op_.take({"rn", "rz", "rm", "rp"});
    if (!mode.empty() && mode != "rn")
      out_.program().code.back().rounding = mode == "rz"   ? FE_TOWARDZERO
                                            : mode == "rm" ? FE_DOWNWARD
                                                           : FE_UPWARD;
    value = flush(value, type);
    return op_.take("sat") ? out_.compute("sat", type, value) : value;
  }

  Slot real(Type type) {
    if (op_.is({"testp"})) {
      const std::string_view test =
          op_.take({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
      const Word wanted = test == "finite"       ? kZero | kSubnormal | kNormal
                          : test == "infinite"   ? kInfinite
                          : test == "number"     ? ~Word{kNotANumber}
                          : test == "notanumber" ? kNotANumber
                          : test == "normal"     ? kZero | kNormal
                                                 : kSubnormal;
      return out_.compute("classify", type, input(1, type), out_.constant(wanted));
    }
    if (!op_.is({"add", "sub", "mul", "div", "fma", "mad", "neg", "abs", "min", "max", "copysign", "rcp",
                 "sqrt", "rsqrt", "sin", "cos", "tanh", "ex2", "lg2"}) ||
        op_.operand_count() > (op_.is({"fma", "mad"}) ? 4 : 3))
      op_.lacking();
    op_.take({"approx", "full"});
    const Slot a = input(1, type), b = optional_input(2, type), c = optional_input(3, type);
    const Slot value = rounded(out_.compute(op_.name(), type, a, b, c), type);
    if (!op_.is({"min", "max"}) || !op_.take("NaN")) return value;
    return out_.compute("selp", type, out_.constant(kFloatNan), value,
                        out_.compute("compare", type, a, b, out_.constant(kUnordered)));
  }

  /// `value` must be extended to 64 bits already, with its sign if it has one.
  Slot clamp_to(Type type, Slot value, bool is_signed) {
    const Word highest = ~Word{0} >> (64 - type.bits() + (type.is_signed() ? 1 : 0));
    if (is_signed) value = out_.compute("max", kS64, value, out_.constant(type.is_signed() ? ~highest : 0));
    return out_.compute("min", is_signed && type.is_signed() ? kS64 : kU64, value, out_.constant(highest));
  }

  Slot extend(Slot value, Type type) { return out_.compute("extend", type, value); }

  Slot sum(bool subtracts, Type type, Slot a, Slot b) {
    const char* name = subtracts ? "sub" : "add";
    if (op_.take("sat")) {
      a = extend(a, type);
      b = extend(b, type);
      return clamp_to(type, out_.compute(name, kS64, a, b), true);
    }
    const bool takes_carry = op_.is({"addc", "subc", "madc"});
    const Slot carry = takes_carry ? out_.compute("and", kU32, out_.carry(), out_.constant(1)) : kZeroSlot;
    if (op_.take("cc"))
      out_.assign(out_.carry(), out_.compute(subtracts ? "borrow" : "carry", type, a, b, carry));
    const Slot value = out_.compute(name, type, a, b);
    return takes_carry ? out_.compute(name, type, value, carry) : value;
  }

  Slot product(Type type, Slot a, Slot b) {
    const std::string_view half = op_.take({"lo", "hi", "wide"});
    const bool adds = op_.name().starts_with("mad");
    Slot value = kZeroSlot;
    if (op_.name().ends_with("24")) {
      a = field(a, type, 0, 24);
      b = field(b, type, 0, 24);
      value = out_.compute("mul.wide", type, a, b);
      if (half == "hi") value = out_.compute("shr", kU64, value, out_.constant(16));
    } else if (op_.is({"mad"}) && half == "lo" && !Opcode(op_).take("cc")) {
      return out_.compute("mad.lo", type, a, b, input(3, type));
    } else {
      value = out_.compute("mul." + std::string(half), type, a, b);
    }
    return adds ? sum(false, type, value, input(3, type)) : value;
  }

  Slot field(Slot value, Type type, int start, int length) {
    return out_.compute("bfe", type, value, out_.constant(start), out_.constant(length));
  }

  Slot dot_product(Type type, Slot a, Slot b) {
    const Type other = op_.take_type();
    const int count = op_.is({"dp4a"}) ? 4 : 2, first = op_.take({"lo", "hi"}) == "hi" ? 2 : 0;
    Slot total = input(3, type);
    for (int i = 0; i < count; ++i) {
      const Slot left = field(a, type, 32 / count * i, 32 / count),
                 right = field(b, other, 8 * (first + i), 8);
      total = out_.compute("mad.lo", kU32, left, right, total);
    }
    return total;
  }

  Slot bit_mask(Slot start, Slot width) {
    const bool wraps = op_.take({"wrap", "clamp"}) == "wrap";
    const auto bounded = [&](Slot count) {
      return out_.compute(wraps ? "and" : "min", kU32, count, out_.constant(wraps ? 31 : 32));
    };
    const Slot above = out_.compute("shl", kU32, out_.constant(~Word{0}), bounded(width));
    return out_.compute("shl", kU32, out_.compute("not", kU32, above), bounded(start));
  }

  /// The special modes are tables of four plain selectors.
  Slot selector(Slot given) {
    const std::string_view mode = op_.take({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
    if (mode.empty()) return given;
    const Word table = mode == "f4e"   ? 0x6543'5432'4321'3210
                       : mode == "b4e" ? 0x0123'7012'6701'5670
                       : mode == "rc8" ? 0x3333'2222'1111'0000
                       : mode == "ecl" ? 0x3333'3222'3211'3210
                       : mode == "ecr" ? 0x3210'2210'1110'0000
                                       : 0x3232'1010'3232'1010;
    const Slot row = out_.compute("and", kU32, given, out_.constant(3));
    return out_.compute("shr", kU64, out_.constant(table), out_.compute("shl", kU32, row, out_.constant(4)));
  }

  Slot integer(Type type) {
    const std::string name(op_.name());
    const Slot a = input(1, type), b = optional_input(2, type);
    if (op_.is({"add", "addc", "sub", "subc"})) return sum(name[0] == 's', type, a, b);
    if (op_.is({"mul", "mad", "madc", "mul24", "mad24"})) return product(type, a, b);
    if (op_.is({"dp4a", "dp2a"})) return dot_product(type, a, b);
    if (op_.is({"bfind"})) return out_.compute(name, type, a, out_.constant(op_.take("shiftamt") ? 1 : 0));
    if (op_.is({"min", "max"}) && op_.take("relu"))
      return out_.compute("max", type, out_.compute(name, type, a, b), kZeroSlot);
    if (op_.is({"bmsk"})) return bit_mask(a, b);
    const Slot c = optional_input(3, type);
    if (op_.is({"prmt"})) return out_.compute(name, type, a, b, selector(c));
    if (op_.is({"lop3", "bfi"}))
      return out_.compute(name, type, a, b, out_.compute("join", kU64, c, input(4, type)));
    if (op_.is({"shf"})) {
      const Slot count =
          op_.take({"wrap", "clamp"}) == "wrap" ? out_.compute("and", kU32, c, out_.constant(31)) : c;
      return out_.compute("shf." + std::string(op_.take({"l", "r"})), type, a, b, count);
    }
    if (!op_.is({"and", "or", "xor", "not", "cnot", "neg", "abs", "min", "max", "div", "rem", "sad", "shl",
                 "shr", "popc", "clz", "brev", "bfe", "fns"}))
      op_.lacking();
    return out_.compute(name, type, a, b, c);
  }

  Slot selection(Type type) {
    const Slot a = out_.read(op_[1], type), b = out_.read(op_[2], type);
    if (op_.is({"selp"})) return out_.compute("selp", type, a, b, out_.read(op_[3]));
    const Type judged = op_.take_type();
    return out_.compute(
        "selp", type, a, b,
        out_.compute("compare", judged, input(3, judged), kZeroSlot, out_.constant(kEqual | kGreater)));
  }

  void comparison() {
    const Type result = op_.is({"set"}) ? op_.take_type() : kPredicate, type = op_.take_type();
    const Slot a = input(1, type), b = input(2, type);
    const Word wanted = take_outcomes(op_);
    const std::string_view joint = op_.take({"and", "or", "xor"});
    const auto judged = [&](Word outcome) {
      const Slot holds = out_.compute("compare", type, a, b, out_.constant(outcome));
      return joint.empty() ? holds : out_.compute(joint, kPredicate, holds, out_.read(op_[3]));
    };
    const Slot holds = judged(wanted);
    if (op_[0].items.size() == 2) {
      out_.assign(op_[0].items[1], judged(~wanted));
      return out_.assign(op_[0].items[0], holds);
    }
    if (result == kPredicate) return out_.assign(op_[0], holds);
    out_.assign(op_[0],
                out_.compute("selp", result, out_.constant(result.is_float() ? word_of(1.0F) : ~Word{0}),
                             kZeroSlot, holds));
  }

  /// A `mov` with braces packs or unpacks a vector.
  void move(Type type) {
    const std::vector<Operand>&packed = op_[1].items, &unpacked = op_[0].items;
    const size_t parts = std::max(packed.size(), unpacked.size());
    if (parts == 0) return out_.assign(op_[0], out_.read(op_[1], type));
    if (parts > type.bytes) op_.lacking();
    const Word bits = type.bits() / parts;
    Slot whole = out_.compute("mov", kU64, packed.empty() ? out_.read(op_[1], type) : out_.read(packed[0]));
    for (size_t i = 1; i < packed.size(); ++i)
      whole = out_.compute("bfi", kU64, out_.read(packed[i]), whole, out_.constant(bits << 32 | i * bits));
    for (size_t i = 0; i < unpacked.size(); ++i)
      out_.assign(unpacked[i], out_.compute("shr", kU64, whole, out_.constant(i * bits)));
    if (unpacked.empty()) out_.assign(op_[0], whole);
  }

  Emitter& out_;
  Opcode& op_;
  bool flushes_;
};

}  // namespace

Word take_outcomes(Opcode& opcode) {
  // A name's index in this list is its mask of Outcome bits.
  constexpr std::array<std::string_view, 15> kNames{"",    "lt",  "eq",  "le",  "gt",  "ne",  "ge", "num",
                                                    "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
  const std::string_view alias = opcode.take({"lo", "ls", "hi", "hs"});
  if (!alias.empty()) return (alias[0] == 'l' ? kLess : kGreater) | (alias[1] == 's' ? Word{kEqual} : 0);
  for (size_t wanted = 1; wanted < kNames.size(); ++wanted) {
    if (opcode.take(kNames[wanted])) return wanted;
  }
  opcode.lacking();
}

Slot converted(Emitter& out, Opcode& opcode, Type to, Type from, Slot value) {
  return Arithmetic(out, opcode).conversion(to, from, value);
}

void lower_arithmetic(Emitter& out, Opcode& opcode) {
  if (!lower_halves(out, opcode) && !lower_packed_integers(out, opcode)) Arithmetic(out, opcode).lower();
}

}  // namespace pixelrace::emu
