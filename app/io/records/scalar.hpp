// The number types that files hold.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace pixelrace {

static_assert(std::endian::native == std::endian::little, "records are decoded in place as little-endian");

enum class Scalar : std::uint8_t { kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF32, kF64 };

/// Calls `use` with a zero of the type.
template <class Use>
auto with_type(Scalar type, Use&& use) {
  // clang-format off
  switch (type) {
    case Scalar::kI8: return use(std::int8_t{0});
    case Scalar::kU8: return use(std::uint8_t{0});
    case Scalar::kI16: return use(std::int16_t{0});
    case Scalar::kU16: return use(std::uint16_t{0});
    case Scalar::kI32: return use(std::int32_t{0});
    case Scalar::kU32: return use(std::uint32_t{0});
    case Scalar::kI64: return use(std::int64_t{0});
    case Scalar::kU64: return use(std::uint64_t{0});
    case Scalar::kF32: return use(0.0F);
    default: return use(0.0);
  }
  // clang-format on
}

inline std::size_t size_of(Scalar type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

inline bool is_floating(Scalar type) { return type == Scalar::kF32 || type == Scalar::kF64; }

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void store(char* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

inline double load_as_double(Scalar type, const char* bytes) {
  return with_type(type, [bytes](auto zero) { return static_cast<double>(load<decltype(zero)>(bytes)); });
}

/// The value of the type that lies nearest. An integer takes NaN as 0.
template <class T>
T nearest_of(double value) {
  using Limits = std::numeric_limits<T>;
  if (!std::is_integral_v<T> && !std::isfinite(value)) return static_cast<T>(value);
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(Limits::lowest())) return Limits::lowest();
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<T>(std::is_integral_v<T> ? std::rint(value) : value);
}

}  // namespace pixelrace
