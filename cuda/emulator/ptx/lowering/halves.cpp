// Arithmetic on `half` and `bfloat16`, and conversions to and from all narrow floats. A pair is taken apart,
// so that one half may be unwritten.
#include "cuda/emulator/ptx/lowering/halves.hpp"

#include "cuda/emulator/ptx/lowering/sequence.hpp"
#include "cuda/emulator/ptx/operation_forms.hpp"

namespace pixelrace::emu {
namespace {

std::optional<NarrowType> narrow_type_named(std::string_view name) {
  const int count = name.ends_with("x2") ? 2 : 1;
  if (count == 2) name.remove_suffix(2);
  for (const auto& [known, format] :
       {std::pair("f16", kHalf), std::pair("bf16", kBfloat), std::pair("tf32", kTensorFloat),
        std::pair("e4m3", kE4M3), std::pair("e5m2", kE5M2)}) {
    if (name == known) return NarrowType{format, count};
  }
  return std::nullopt;
}

/// The product is exact. If the sum is not, it is rounded to an odd number, which is never a tie for the
/// second rounding (Boldo and Melquiond, 2008).
Word fused(uint32_t a, uint32_t b, uint32_t c, NarrowFloat format) {
  const double product = double{widened(a, format)} * widened(b, format), addend = widened(c, format);
  const double sum = product + addend;
  // Halves have so small a range that their sum is never rounded to a tie.
  if (format == kHalf) return narrowed(sum, format);
  const double part = sum - product, error = (product - (sum - part)) + (addend - part);
  const Word is_past = (word_of(error) ^ word_of(sum)) >> 63;
  return narrowed(std::fabs(error) > 0 ? as<double>((word_of(sum) - is_past) | 1) : sum, format);
}

constexpr uint32_t one_in(NarrowFloat format) { return format.bias() << format.fraction_bits; }

/// Such a number is rounded to odd too.
double rounded_to_odd(Word size) {
  constexpr Word kLow = 2047;
  return static_cast<double>(size >> 53 != 0 && (size & kLow) != 0 ? (size & ~kLow) | (kLow + 1) : size);
}

/// The rare operations get their format as an operand.
Word packed(NarrowFloat format) { return format.exponent_bits << 8 | format.fraction_bits; }
NarrowFloat unpacked(int format) { return {format >> 8, format & 255}; }

template <NarrowFloat kFormat>
struct Operations {
  static Operation fma() {
    return common([](uint16_t a, uint16_t b, uint16_t c) { return fused(a, b, c, kFormat); });
  }
  static Operation widen() {
    return common([](uint16_t a) { return widened(a, kFormat); });
  }
  static Operation narrow() {
    return common([](float a) { return narrowed(a, kFormat); });
  }
  /// Only from a double does a NaN keep its sign and its first bits.
  static Operation narrow_double() {
    return common([](double a) {
      const Word first_bits = word_of(a) >> (52 - kFormat.fraction_bits) | 1 << (kFormat.fraction_bits - 1);
      return a != a ? (word_of(a) >> 63) * kFormat.sign() | kFormat.infinity() | (first_bits & kFormat.nan())
                    : narrowed(a, kFormat);
    });
  }
  static Operation add(int count) {
    if (count == 1) return rare([](uint16_t a, uint16_t b) { return fused(a, one_in(kFormat), b, kFormat); });
    return rare([](uint32_t a, uint32_t b) {
      return fused(a >> 16, one_in(kFormat), b >> 16, kFormat) << 16 | fused(a, one_in(kFormat), b, kFormat);
    });
  }
};

class Halves : Sequence {
 public:
  Halves(Emitter& out, Opcode& opcode) : Sequence(out, opcode) {}

  void lower() {
    if (op_.is({"cvt"})) return out_.assign(op_[0], conversion());
    flushes_ = op_.take("ftz");
    if (op_.is({"set", "setp"})) return comparison();
    const std::optional<NarrowType> type = take_narrow_type(op_);
    if (!type || type->format.bits() != 16) op_.lacking();
    op_.take({"rn", "approx"});
    const std::string_view variant = op_.take({"sat", "relu", "NaN"});
    out_.assign(op_[0], each_of(*type, [&](int part) { return arithmetic(type->format, part, variant); }));
  }

 private:
  template <class Part>
  Slot each_of(NarrowType type, const Part& part) {
    const Slot low = part(0);
    return type.count == 1 ? low : inserted(part(1), low, type.format.bits(), type.format.bits());
  }

  Slot flush(Slot value, NarrowFloat format) {
    const Operation flushing =
        rare([](uint16_t a, int exponent) { return (a & exponent) != 0 ? a : a & 0x8000; });
    return flushes_ ? out_.compute(flushing, value, out_.constant(format.infinity())) : value;
  }

  Slot input(size_t index, NarrowFloat format, int part) {
    return flush(shifted_down(out_.read(op_[index]), part * format.bits()), format);
  }

  Slot widen(Slot value, NarrowFloat format) {
    if (format.bits() == 16)
      return out_.compute(format == kHalf ? Operations<kHalf>::widen() : Operations<kBfloat>::widen(), value);
    if (format.bits() != 8) op_.lacking();
    return out_.compute(rare([](uint8_t a, int from) { return widened(a, unpacked(from)); }), value,
                        out_.constant(packed(format)));
  }

  Slot narrow(Slot value, NarrowFloat format) {
    return out_.compute(format == kHalf ? Operations<kHalf>::narrow() : Operations<kBfloat>::narrow(), value);
  }

  /// Applies `sat` or `relu` to a float.
  Slot clamp(Slot value, std::string_view variant) {
    if (variant != "relu") return out_.compute("sat", kF32, value);
    return out_.compute(rare([](float a) { return a <= 0 ? 0.0F : a; }), value);
  }

  Slot arithmetic(NarrowFloat format, int part, std::string_view variant) {
    const auto operand = [&](size_t index) { return input(index, format, part); };
    if (op_.is({"add", "sub", "mul", "fma"})) {
      const Operation fma = format == kHalf ? Operations<kHalf>::fma() : Operations<kBfloat>::fma();
      const Slot a = operand(1), b = operand(2);
      const Slot unit = out_.constant(one_in(format) | (op_.is({"sub"}) ? format.sign() : 0));
      const Slot value = flush(op_.is({"fma"})   ? out_.compute(fma, a, b, operand(3))
                               : op_.is({"mul"}) ? out_.compute(fma, a, b, out_.constant(format.sign()))
                                                 : out_.compute(fma, b, unit, a),
                               format);
      return variant.empty() ? value : narrow(clamp(widen(value, format), variant), format);
    }
    if (!op_.is({"neg", "abs", "min", "max", "ex2", "tanh"})) op_.lacking();
    const Slot a = widen(operand(1), format),
               b = op_.is({"min", "max"}) ? widen(operand(2), format) : kZeroSlot;
    Slot value = out_.compute(op_.name(), kF32, a, b);
    if (variant == "NaN")
      value = out_.compute("selp", kF32, out_.constant(kFloatNan), value, is(a, kUnordered, b, kF32));
    return flush(narrow(value, format), format);
  }

  void comparison() {
    const bool gives_a_value = op_.is({"set"});
    const std::optional<NarrowType> result = gives_a_value ? take_narrow_type(op_) : std::nullopt;
    if (gives_a_value && !result) op_.take_type();
    const std::optional<NarrowType> type = take_narrow_type(op_);
    const Type wide = type ? kF32 : op_.take_type();
    const Word wanted = take_outcomes(op_);
    const std::string_view joint = op_.take({"and", "or", "xor"});
    const auto judged = [&](int part) {
      const auto operand = [&](size_t index) {
        return type ? widen(input(index, type->format, part), type->format) : out_.read(op_[index], wide);
      };
      const Slot a = operand(1), b = operand(2), holds = is(a, wanted, b, wide);
      return joint.empty() ? holds : out_.compute(joint, kPredicate, holds, out_.read(op_[3]));
    };
    const int count = type ? type->count : 1;
    if (gives_a_value) {
      const Slot yes = out_.constant(result ? one_in(result->format) : ~Word{0});
      return out_.assign(op_[0], each_of({kHalf, count}, [&](int part) {
                           return out_.compute("selp", kU32, yes, kZeroSlot, judged(part));
                         }));
    }
    if (count == 1) return out_.assign(op_[0], judged(0));
    if (op_[0].items.size() != 2) op_.lacking();
    const Slot low = judged(0);
    out_.assign(op_[0].items[1], judged(1));
    out_.assign(op_[0].items[0], low);
  }

  Slot as_double(Slot value, Type type) {
    if (type.is_float()) return out_.compute("to.f64", type, value);
    const Operation of_signed =
        rare([](int64_t a) { return a < 0 ? -rounded_to_odd(-word_of(a)) : rounded_to_odd(a); });
    return out_.compute(type.is_signed() ? of_signed : rare([](Word a) { return rounded_to_odd(a); }),
                        out_.compute("extend", type, value));
  }

  Slot conversion() {
    const std::optional<NarrowType> to = take_narrow_type(op_);
    const Type plain_to = to ? kF32 : op_.take_type();
    const std::optional<NarrowType> from = take_narrow_type(op_);
    if (!to && (!from || from->count != 1)) op_.lacking();
    if (!to) return converted(out_, op_, plain_to, kF32, widen(out_.read(op_[1]), from->format));
    const Type wide = from ? kF32 : op_.take_type();
    if (to->format == kTensorFloat && wide == kF32 && op_.take("rna"))
      return out_.compute(
          common([](float a) { return (word_of(a) + (std::isfinite(a) ? 0x1000 : 0)) & 0xFFFFE000; }),
          out_.read(op_[1], kF32));
    const std::string_view whole = op_.take({"rni", "rzi", "rmi", "rpi"}),
                           variant = op_.take({"sat", "relu"});
    const std::string_view mode = op_.take({"rn", "rz", "rm", "rp"});
    const Rounding rounding = mode == "rz"   ? Rounding::kTowardZero
                              : mode == "rm" ? Rounding::kDown
                              : mode == "rp" ? Rounding::kUp
                                             : Rounding::kNearestEven;
    const bool stays_finite = op_.take("satfinite"), flushes = op_.take("ftz");
    if (!variant.empty() && wide != kF32) op_.lacking();
    return each_of(*to, [&](int part) {
      // Of two floats that become a pair, the first is its upper half.
      Slot value =
          from ? widen(input(1, from->format, part), from->format) : out_.read(op_[to->count - part], wide);
      if (flushes && wide == kF32) value = out_.compute("flush", kF32, value);
      if (!whole.empty()) value = out_.compute(whole, wide, value);
      if (!variant.empty()) value = clamp(value, variant);
      if (wide == kF32 && to->format.bits() == 16 && rounding == Rounding::kNearestEven && !stays_finite)
        return narrow(value, to->format);
      if (wide == kF64 && to->format.bits() == 16 && rounding == Rounding::kNearestEven)
        return out_.compute(
            to->format == kHalf ? Operations<kHalf>::narrow_double() : Operations<kBfloat>::narrow_double(),
            value);
      const Operation rounds = rare([](double a, int format, int how) {
        return narrowed(a, unpacked(format), static_cast<Rounding>(how >> 1), (how & 1) != 0);
      });
      value = out_.compute(rounds, as_double(value, wide), out_.constant(packed(to->format)),
                           out_.constant(2 * static_cast<Word>(rounding) + (stays_finite ? 1 : 0)));
      return to->format == kTensorFloat ? with("shl", value, 32 - kTensorFloat.bits()) : value;
    });
  }

  bool flushes_ = false;
};

}  // namespace

std::optional<NarrowType> take_narrow_type(Opcode& opcode) {
  for (const std::string_view part : opcode.parts()) {
    if (type_named(part)) break;
    if (const std::optional<NarrowType> type = narrow_type_named(part); type && opcode.take(part))
      return type;
  }
  return std::nullopt;
}

Operation atomic_addition(NarrowType type) {
  return type.format == kHalf ? Operations<kHalf>::add(type.count) : Operations<kBfloat>::add(type.count);
}

bool lower_halves(Emitter& out, Opcode& opcode) {
  if (std::ranges::none_of(opcode.parts(),
                           [](std::string_view part) { return narrow_type_named(part).has_value(); }))
    return false;
  Halves(out, opcode).lower();
  return true;
}

}  // namespace pixelrace::emu
