// The products are exact. They and the addend are cut off 25 bits below the largest exponent among them,
// where a product's exponent is the sum of its factors'. The sum of those is exact again, and is cut off to a
// float, or rounded to a half.
#include "cuda/emulator/ptx/lowering/tensor_arithmetic.hpp"

#include "cuda/emulator/ptx/narrow_float.hpp"
#include "cuda/emulator/ptx/operation_forms.hpp"

namespace pixelrace::emu {
namespace {

/// A running sum is a double with few bits, and its lowest ones hold the biased exponent of the largest term.
constexpr Word kExponentMask = 2047, kKeptBits = 25, kLeastExponent = 1023 - 133;

/// Gives the power of two that a float's exponent stands for. A subnormal has that of the least normal.
template <NarrowFloat kFormat>
double scale_of(Word bits) {
  constexpr float kLeast = kFormat.exponent_bits == 5 ? 0x1p-14F : 0x1p-126F;
  return as<float>(bits) == 0 ? 0.0F : greater(as<float>(bits & 0x7F800000), kLeast);
}

/// An infinity or a NaN decides the result anyway, so any exponent does for it.
Word with_term(Word exponent, double scale) {
  return greater(exponent, word_of(scale < 0x1p300 ? scale : 1.0) >> 52);
}

template <NarrowFloat kFormat>
Operation exponent_of_addend() {
  return common([](uint32_t c) { return with_term(kLeastExponent, scale_of<kFormat>(c)); });
}

template <NarrowFloat kFormat>
Operation exponent_of_products() {
  return common([](Word a, Word b, Word exponent) {
    return with_term(with_term(exponent, scale_of<kFormat>(a) * scale_of<kFormat>(b)),
                     scale_of<kFormat>(a >> 32) * scale_of<kFormat>(b >> 32));
  });
}

/// Gives the term in units of the last bit that is kept.
double aligned_term(double term, Word exponent) {
  return std::trunc(term * as<double>((2046 + kKeptBits - exponent) << 52));
}

double value_of_sum(Word sum) {
  return as<double>(sum & ~kExponentMask) * as<double>(((sum & kExponentMask) - kKeptBits) << 52) + 0.0;
}

Word cut_to_float(double value) {
  const auto nearest = static_cast<float>(value);
  const bool is_past = std::fabs(nearest) > std::fabs(value) && std::fabs(value) < 0x1p128;
  const Word bits = word_of(nearest) - (is_past ? 1 : 0);
  return value != value ? kFloatNan : bits == 0x80000000 ? 0 : bits;
}

template <class A, class B>
Operation products_of_bytes() {
  return common([](uint32_t a, uint32_t b, Word sum) {
    const auto product = [&](int shift) { return static_cast<A>(a >> shift) * static_cast<B>(b >> shift); };
    return sum + word_of(product(0) + product(8) + product(16) + product(24));
  });
}

Slot sum_of_bytes(Emitter& out, const Summation& types, std::span<const Slot> a, std::span<const Slot> b,
                  Slot c) {
  const bool is_b_signed = types.b == MatrixType::kS8;
  const Operation add =
      types.a == MatrixType::kS8
          ? (is_b_signed ? products_of_bytes<int8_t, int8_t>() : products_of_bytes<int8_t, uint8_t>())
          : (is_b_signed ? products_of_bytes<uint8_t, int8_t>() : products_of_bytes<uint8_t, uint8_t>());
  Slot sum = types.saturates ? out.compute("extend", kS32, c) : c;
  for (size_t i = 0; i < a.size(); ++i) sum = out.compute(add, a[i], b[i], sum);
  if (!types.saturates) return sum;
  return out.compute(
      common([](int64_t whole) { return lesser<int64_t>(greater<int64_t>(whole, INT32_MIN), INT32_MAX); }),
      sum);
}

}  // namespace

/// Narrow floats become two floats in a word.
Slot unpack_factor(Emitter& out, Slot packed, MatrixType type) {
  if (type == MatrixType::kTF32) return out.compute("and", kU32, packed, out.constant(0xFFFFE000));
  if (type == MatrixType::kBF16)
    return out.compute(common([](uint32_t a) { return Word{a >> 16} << 48 | a << 16; }), packed);
  if (type != MatrixType::kF16) return packed;
  return out.compute(
      common([](uint32_t a) { return word_of(widened(a >> 16, kHalf)) << 32 | word_of(widened(a, kHalf)); }),
      packed);
}

Slot multiply_and_add(Emitter& out, const Summation& types, std::span<const Slot> a, std::span<const Slot> b,
                      Slot c) {
  if (types.d == MatrixType::kS32) return sum_of_bytes(out, types, a, b, c);
  if (types.d == MatrixType::kF64) {
    for (size_t i = 0; i < a.size(); ++i) c = out.compute("fma", kF64, a[i], b[i], c);
    return c;
  }
  const bool adds_a_half = types.c == MatrixType::kF16;
  if (adds_a_half) c = out.compute(common([](uint16_t half) { return widened(half, kHalf); }), c);
  Slot exponent = out.compute(adds_a_half ? exponent_of_addend<kHalf>() : exponent_of_addend<kBfloat>(), c);
  const Operation raise =
      types.a == MatrixType::kF16 ? exponent_of_products<kHalf>() : exponent_of_products<kBfloat>();
  for (size_t i = 0; i < a.size(); ++i) exponent = out.compute(raise, a[i], b[i], exponent);

  Slot sum = out.compute(
      common([](float addend, Word largest) { return word_of(aligned_term(addend, largest)) | largest; }), c,
      exponent);
  const Operation add = common([](Word left, Word right, Word before) {
    const Word largest = before & kExponentMask;
    const auto term = [&](int shift) {
      return aligned_term(double{as<float>(left >> shift)} * as<float>(right >> shift), largest);
    };
    return word_of(as<double>(before - largest) + term(0) + term(32)) | largest;
  });
  for (size_t i = 0; i < a.size(); ++i) sum = out.compute(add, a[i], b[i], sum);
  return out.compute(types.d == MatrixType::kF16
                         ? common([](Word all) { return narrowed(value_of_sum(all), kHalf); })
                         : common([](Word all) { return cut_to_float(value_of_sum(all)); }),
                     sum);
}

}  // namespace pixelrace::emu
