#include "cuda/emulator/ptx/operations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cuda/emulator/ptx/narrow_float.hpp"
#include "cuda/emulator/ptx/operation_forms.hpp"

namespace pixelrace::emu {
namespace {

template <class T>
bool compare(T a, T b, Word wanted) {
  const Word outcome = a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
  return (outcome & wanted) != 0;
}

constexpr Word low_bits(uint32_t count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

uint32_t permuted(uint32_t low, uint32_t high, uint32_t selector) {
  uint32_t result = 0;
  for (int place = 0; place < 4; ++place, selector >>= 4) {
    const auto byte = static_cast<uint8_t>((Word{high} << 32 | low) >> 8 * (selector & 7));
    result |= ((selector & 8) == 0 ? byte : byte >= 128 ? 255U : 0U) << 8 * place;
  }
  return result;
}

uint32_t nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
  int64_t left = std::abs(int64_t{offset});
  for (uint32_t at = base; at<32; at += offset> 0 ? 1 : -1) {
    if ((mask >> at & 1) != 0 && --left == 0) return at;
  }
  return ~0U;
}

/// The low bits of these operations' results depend on neither the width nor the sign.
Operation any_width(std::string_view name) {
  using U = uint32_t;
  if (name == "mov") return common([](Word a) { return a; });
  // These two are moves. The first forgets that bits were unwritten, and the second takes that on from `b`
  // too.
  if (name == "forget") return common([](Word a) { return a; });
  if (name == "depend") return common([](Word a, Word /*b*/) { return a; });
  if (name == "and") return common([](Word a, Word b) { return a & b; });
  if (name == "or") return common([](Word a, Word b) { return a | b; });
  if (name == "xor") return common([](Word a, Word b) { return a ^ b; });
  if (name == "not") return common([](Word a) { return ~a; });
  if (name == "selp") return common([](Word a, Word b, Word p) { return (p & 1) != 0 ? a : b; });
  if (name == "exch") return rare([](Word /*old*/, Word b) { return b; });
  if (name == "join") return common([](U low, U high) { return Word{high} << 32 | low; });
  if (name == "prmt") return common([](U a, U b, U c) { return permuted(a, b, c); });
  if (name == "fns")
    return rare([](U mask, U base, int32_t offset) { return nth_set_bit(mask, base, offset); });
  if (name == "shf.l")
    return common([](U a, U b, U n) { return (Word{b} << 32 | a) << std::min(n, 32U) >> 32; });
  if (name == "shf.r") return common([](U a, U b, U n) { return (Word{b} << 32 | a) >> std::min(n, 32U); });
  if (name == "lop3") {
    return rare([](U a, U b, Word c_and_table) {
      const auto c = static_cast<U>(c_and_table);
      U result = 0;
      for (int term = 0; term < 8; ++term) {
        if ((c_and_table >> (32 + term) & 1) != 0)
          result |= ((term & 4) != 0 ? a : ~a) & ((term & 2) != 0 ? b : ~b) & ((term & 1) != 0 ? c : ~c);
      }
      return result;
    });
  }
  if (name == "bfi") {
    return common([](Word field, Word into, Word start_and_length) {
      const Word start = start_and_length & 255, mask = low_bits(start_and_length >> 32 & 255);
      return start >= 64 ? into : (into & ~(mask << start)) | (field & mask) << start;
    });
  }
  return {};
}

template <class T>
Word extracted(T value, uint32_t start, uint32_t length) {
  constexpr uint32_t kBits = 8 * sizeof(T);
  if (length == 0) return 0;
  const Word kept = start >= kBits ? 0 : low_bits(std::min(length, kBits - start));
  const bool is_negative = std::is_signed_v<T> && (value >> std::min(start + length - 1, kBits - 1) & 1) != 0;
  return (word_of(value) >> std::min(start, 63U) & kept) | (is_negative ? ~kept : 0);
}

template <class T>
Operation bit_operation(std::string_view name) {
  using U = std::make_unsigned_t<T>;
  constexpr uint32_t kBits = 8 * sizeof(T);
  if (name == "shl") return common([](Word a, uint32_t n) { return n >= 64 ? 0 : a << n; });
  if (name == "shr")
    return common([](T a, uint32_t n) -> T { return n >= kBits ? a >> (kBits - 1) >> 1 : a >> n; });
  if (name == "cnot") return rare([](T a) { return a == 0; });
  if (name == "popc") return common([](U a) { return std::popcount(a); });
  if (name == "clz") return rare([](U a) { return std::countl_zero(a); });
  if (name == "bfe")
    return common([](T a, uint8_t start, uint8_t length) { return extracted(a, start, length); });
  if (name == "brev") {
    return rare([](Word a) {
      Word reversed = 0;
      for (uint32_t bit = 0; bit < kBits; ++bit) reversed = reversed << 1 | (a >> bit & 1);
      return reversed;
    });
  }
  if (name == "bfind") {
    return rare([](T a, Word gives_shift) -> uint32_t {
      const uint32_t zeros = std::countl_zero(static_cast<U>(std::cmp_less(a, 0) ? ~a : a));
      return zeros == kBits ? ~0U : gives_shift != 0 ? zeros : kBits - 1 - zeros;
    });
  }
  return {};
}

/// Up to 32 bits a double holds it exactly, and doubles have vector instructions for dividing.
template <class Product, class T>
Product quotient(T a, T b) {
  if constexpr (sizeof(T) == 8) {
    return Product{a} / b;
  } else {
    return static_cast<Product>(static_cast<int64_t>(static_cast<double>(a) / static_cast<double>(b)));
  }
}

template <class T>
Operation integer_operation(std::string_view name) {
  using U = std::make_unsigned_t<T>;
  using Long = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
  __extension__ using Huge = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
  using Product = std::conditional_t<sizeof(T) == 8, Huge, Long>;
  using Wrapping = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  constexpr int kBits = 8 * sizeof(T);
  if (name == "add") return common([](Word a, Word b) { return a + b; });
  if (name == "sub") return common([](Word a, Word b) { return a - b; });
  if (name == "neg") return common([](Word a) { return -a; });
  if (name == "mul.lo") return common([](Wrapping a, Wrapping b) { return Word{a} * b; });
  if (name == "mad.lo") return common([](Wrapping a, Wrapping b, Word c) { return Word{a} * b + c; });
  if (name == "mul.wide") return common([](T a, T b) { return static_cast<Long>(Product{a} * b); });
  if (name == "mul.hi") return common([](T a, T b) { return static_cast<T>(Product{a} * b >> kBits); });
  if (name == "compare") return common([](T a, T b, Word wanted) { return compare(a, b, wanted); });
  if (name == "min") return common([](T a, T b) { return lesser(a, b); });
  if (name == "max") return common([](T a, T b) { return greater(a, b); });
  if (name == "abs") return common([](T a) { return std::cmp_less(a, 0) ? -word_of(a) : word_of(a); });
  if (name == "sad")
    return rare([](T a, T b, Word c) { return c + word_of(greater(a, b)) - word_of(lesser(a, b)); });
  // PTX leaves division by zero open. Cards give all ones.
  if (name == "div")
    return common([](T a, T b) { return static_cast<T>(b == 0 ? -1 : quotient<Product>(a, b)); });
  if (name == "rem")
    return common([](T a, T b) { return static_cast<T>(b == 0 ? -1 : a - quotient<Product>(a, b) * b); });
  if (name == "carry")
    return rare([](U a, U b, Word c) { return static_cast<Word>((Huge{a} + b + (c & 1)) >> kBits); });
  if (name == "borrow")
    return rare([](U a, U b, Word c) { return Huge{a} < Huge{b} + static_cast<int>(c & 1); });
  if (name == "cas") return rare([](T old, T expected, T value) { return old == expected ? value : old; });
  if (name == "inc") return rare([](U old, U limit) -> U { return old >= limit ? 0 : old + 1; });
  if (name == "dec")
    return rare([](U old, U limit) -> U { return old == 0 || old > limit ? limit : old - 1; });
  if (name == "to.f32") return common([](T a) { return static_cast<float>(a); });
  if (name == "to.f64") return common([](T a) { return static_cast<double>(a); });
  return bit_operation<T>(name);
}

float settled(float value) { return value != value ? as<float>(kFloatNan) : value; }
double settled(double value) { return value; }

/// Saturates, as `cvt` does.
template <class T, class F>
T truncated(F value) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(value)) return sizeof(T) == 8 || sizeof(F) == 8 ? T{1} << (8 * sizeof(T) - 1) : 0;
  return value >= static_cast<F>(Limits::max())   ? Limits::max()
         : value <= static_cast<F>(Limits::min()) ? Limits::min()
                                                  : static_cast<T>(value);
}

/// If one operand is NaN the other wins, and -0 is below +0.
template <class F>
F least(F a, F b) {
  return std::isnan(a) ? b : std::isnan(b) ? a : a == b ? as<F>(word_of(a) | word_of(b)) : lesser(a, b);
}

template <class F>
Word class_of(F value) {
  const F size = std::fabs(value);
  return size == 0                              ? kZero
         : size < std::numeric_limits<F>::min() ? kSubnormal
         : std::isfinite(size)                  ? kNormal
         : std::isinf(size)                     ? kInfinite
                                                : kNotANumber;
}

/// Approximate instructions are computed as well as the host can.
template <class F>
Operation float_operation(std::string_view name) {
  if (name == "add") return common([](F a, F b) { return settled(a + b); });
  if (name == "sub") return common([](F a, F b) { return settled(a - b); });
  if (name == "mul") return common([](F a, F b) { return settled(a * b); });
  if (name == "div") return common([](F a, F b) { return settled(a / b); });
  if (name == "fma" || name == "mad") return common([](F a, F b, F c) { return settled(std::fma(a, b, c)); });
  if (name == "neg") return common([](F a) { return settled(-a); });
  if (name == "abs") return common([](F a) { return settled(std::fabs(a)); });
  if (name == "min") return common([](F a, F b) { return settled(least(a, b)); });
  if (name == "max") return common([](F a, F b) { return settled(-least(-a, -b)); });
  if (name == "compare") return common([](F a, F b, Word wanted) { return compare(a, b, wanted); });
  if (name == "classify") return rare([](F a, Word wanted) { return (class_of(a) & wanted) != 0; });
  if (name == "copysign") return common([](F sign, F size) { return std::copysign(size, sign); });
  if (name == "flush") return common([](float a) { return flushed(a); });
  if (name == "sat") return common([](F a) { return a > 0 ? lesser(a, F{1}) : F{0}; });
  if (name == "rcp") return common([](F a) { return settled(1 / a); });
  if (name == "sqrt") return common([](F a) { return settled(std::sqrt(a)); });
  if (name == "rsqrt") return common([](F a) { return settled(static_cast<F>(1 / std::sqrt(double{a}))); });
  if (name == "sin") return rare([](F a) { return settled(std::sin(a)); });
  if (name == "cos") return rare([](F a) { return settled(std::cos(a)); });
  if (name == "tanh") return rare([](F a) { return settled(std::tanh(a)); });
  if (name == "ex2") return rare([](F a) { return settled(std::exp2(a)); });
  if (name == "lg2") return rare([](F a) { return settled(std::log2(a)); });
  if (name == "rni") return common([](F a) { return settled(std::nearbyint(a)); });
  if (name == "rzi") return common([](F a) { return settled(std::trunc(a)); });
  if (name == "rmi") return common([](F a) { return settled(std::floor(a)); });
  if (name == "rpi") return common([](F a) { return settled(std::ceil(a)); });
  if (name == "to.f32") return common([](F a) { return static_cast<float>(a); });
  if (name == "to.f64") return common([](F a) { return static_cast<double>(a); });
  if (name == "to.s32") return common([](F a) { return truncated<int32_t>(a); });
  if (name == "to.u32") return common([](F a) { return truncated<uint32_t>(a); });
  if (name == "to.s64") return rare([](F a) { return truncated<int64_t>(a); });
  if (name == "to.u64") return rare([](F a) { return truncated<uint64_t>(a); });
  return {};
}

template <class Signed>
Operation of_width(std::string_view name, bool is_signed) {
  using Unsigned = std::make_unsigned_t<Signed>;
  if (name == "extend")
    return is_signed ? common([](Signed a) { return a; }) : common([](Unsigned a) { return a; });
  if constexpr (sizeof(Signed) == 1) {
    return {};
  } else {
    return is_signed ? integer_operation<Signed>(name) : integer_operation<Unsigned>(name);
  }
}

Operation operation_named(std::string_view name, Type type) {
  if (const Operation found = any_width(name); found.one != nullptr) return found;
  if (type.is_float()) return type.bytes == 4 ? float_operation<float>(name) : float_operation<double>(name);
  switch (type.bytes) {
    case 1:
      return of_width<int8_t>(name, type.is_signed());
    case 2:
      return of_width<int16_t>(name, type.is_signed());
    case 4:
      return of_width<int32_t>(name, type.is_signed());
    default:
      return of_width<int64_t>(name, type.is_signed());
  }
}

Spread spread_of(std::string_view name, Type type) {
  const auto is = [name](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  if (is({"mov", "extend", "shl", "shr", "bfe", "brev"})) return Spread::kMovesOne;
  if (is({"exch", "join", "prmt", "shf.l", "shf.r", "bfi"})) return Spread::kMovesTwo;
  if (is({"not", "xor"})) return Spread::kBitwise;
  if (is({"add", "sub", "neg"}) && !type.is_float()) return Spread::kSum;
  if (is({"mul.lo", "mad.lo"})) return Spread::kProduct;
  return name == "and"      ? Spread::kAnd
         : name == "or"     ? Spread::kOr
         : name == "selp"   ? Spread::kSelect
         : name == "forget" ? Spread::kNone
                            : Spread::kAll;
}

}  // namespace

Operation find_operation(std::string_view name, Type type) {
  Operation found = operation_named(name, type);
  found.spread = spread_of(name, type);
  return found;
}

/// These are MemorySanitizer's rules (Stepanov and Serebryany, 2015), but a carry spreads too.
Word Operation::unwritten_bits(const std::array<Word, 3>& operands, std::array<Word, 3> unwritten) const {
  constexpr Word kEvery = ~Word{0};
  for (size_t i = 0; i < unwritten.size(); ++i) unwritten[i] &= low_bits(8 * operand_bytes[i]);
  const auto [a, b, c] = operands;
  const auto [in_a, in_b, in_c] = unwritten;
  const auto upwards = [](Word bits) { return bits | -bits; };
  switch (spread) {
    case Spread::kNone:
      return 0;
    case Spread::kMovesOne:
      return (in_b | in_c) != 0 ? kEvery : one(in_a, b, c);
    case Spread::kMovesTwo:
      return in_c != 0 ? kEvery : one(in_a, in_b, c);
    case Spread::kBitwise:
      return in_a | in_b;
    case Spread::kAnd:
      return (in_a & in_b) | (a & in_b) | (b & in_a);
    case Spread::kOr:
      return (in_a & in_b) | (~a & in_b) | (~b & in_a);
    case Spread::kSelect:
      return (in_c & 1) != 0 ? (a ^ b) | in_a | in_b : one(in_a, in_b, c);
    case Spread::kSum:
      return upwards(in_a | in_b);
    case Spread::kProduct: {
      const auto is_zero = [&](Word value, Word bits) {
        return ((value | bits) & low_bits(8 * operand_bytes[0])) == 0;
      };
      return upwards(is_zero(a, in_a) || is_zero(b, in_b) ? in_c : in_a | in_b | in_c);
    }
    default:
      return (in_a | in_b | in_c) != 0 ? kEvery : 0;
  }
}

}  // namespace pixelrace::emu
