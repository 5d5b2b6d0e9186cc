// Floats with fewer bits than a `float`. The conversions have no branches, so that loops of them vectorise.
#pragma once

#include <cmath>

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

struct NarrowFloat {
  int exponent_bits, fraction_bits;

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr int bits() const { return 1 + exponent_bits + fraction_bits; }
  constexpr uint32_t sign() const { return 1U << (exponent_bits + fraction_bits); }
  constexpr uint32_t nan() const { return sign() - 1; }
  /// E4M3 has no infinity, and its NaN comes straight after its largest number.
  constexpr uint32_t infinity() const { return exponent_bits == 4 ? nan() : sign() - (1U << fraction_bits); }
  bool operator==(const NarrowFloat&) const = default;
};

constexpr NarrowFloat kHalf{5, 10}, kBfloat{8, 7}, kTensorFloat{8, 10}, kE4M3{4, 3}, kE5M2{5, 2};

/// A GPU has one NaN of 32 bits, whatever went in.
constexpr uint32_t kFloatNan = 0x7FFFFFFF;

inline float widened(uint32_t bits, NarrowFloat format) {
  const int spare = 23 - format.fraction_bits;
  if (format.exponent_bits == 8) return as<float>(bits << spare);
  const uint32_t size = bits & format.nan(), one = 1U << format.fraction_bits;
  const uint32_t normal = (size << spare) + ((127 - format.bias()) << 23);
  const float step = as<float>((128 - format.bias() - format.fraction_bits) << 23);
  const uint32_t subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(size)) * step);
  const uint32_t value = size < one ? subnormal : size < format.infinity() ? normal : 0x7F800000;
  const bool is_nan = size > format.infinity() || size == format.nan();
  return as<float>(is_nan ? kFloatNan : value | (bits & format.sign()) << (32 - format.bits()));
}

enum class Rounding : uint8_t { kNearestEven, kTowardZero, kDown, kUp };

/// With `stays_finite`, what is too large becomes the largest number, even if it is an infinity.
inline Word narrowed(double value, NarrowFloat format, Rounding rounding = Rounding::kNearestEven,
                     bool stays_finite = false) {
  const auto power_of_two = [](Word biased) { return as<double>(biased << 52); };
  const Word least = 1024 - format.bias(), is_negative = word_of(value) >> 63;
  const double size = lesser(std::fabs(value), power_of_two(1025 + format.bias()));
  const Word exponent = word_of(greater(size, power_of_two(least))) >> 52;
  // The last bit of this sum is worth as much as the result's, so the addition does the rounding.
  const double shifter = power_of_two(exponent + 52 - format.fraction_bits), sum = size + shifter;
  Word bits = ((exponent - least) << format.fraction_bits) + word_of(sum) - word_of(shifter);
  const double excess = sum - shifter - size;
  const bool goes_in =
      rounding == Rounding::kTowardZero || rounding == (is_negative != 0 ? Rounding::kUp : Rounding::kDown);
  const bool goes_out = rounding == (is_negative != 0 ? Rounding::kDown : Rounding::kUp);
  bits += (goes_out && excess < 0 ? 1 : 0) - (goes_in && excess > 0 ? 1 : 0);
  const Word most = format.infinity() - (stays_finite || (goes_in && !std::isinf(value)) ? 1 : 0);
  return value != value ? format.nan() : lesser(bits, most) | is_negative << (format.bits() - 1);
}

/// These two take a float of any size.
inline double real_in(Word bits, Type type) {
  if (type.bytes == 2) return widened(static_cast<uint32_t>(bits), type == kF16 ? kHalf : kBfloat);
  return type == kF32 ? as<float>(bits) : as<double>(bits);
}

inline Word word_of_real(double value, Type type) {
  if (type.bytes == 2) return narrowed(value, type == kF16 ? kHalf : kBfloat);
  return type == kF32 ? word_of(static_cast<float>(value)) : word_of(value);
}

/// Reads a number of any type from memory.
inline double number_at(const uint8_t* bytes, Type type) {
  const Word bits = read_bytes(bytes, type.bytes);
  if (type.is_float()) return real_in(bits, type);
  return type.is_signed() ? static_cast<double>(as<int64_t>(extended(bits, type)))
                          : static_cast<double>(bits);
}

}  // namespace pixelrace::emu
