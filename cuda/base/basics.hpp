// The few types that every kernel shares.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

// Marks code that runs on both the host and the device.
#ifdef __CUDACC__
#define PR_HD __host__ __device__ __forceinline__
#else
#define PR_HD inline
#endif

namespace pixelrace {

using std::int64_t;
using std::size_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

/// The base of a class that owns something which a copy would release twice.
struct NonCopyable {
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

/// 0x00RRGGBB, as colours are typed.
using Rgb = uint32_t;
/// The bytes R, G, B, A in memory, as OpenGL and PNG take them.
using Rgba = uint32_t;

PR_HD constexpr Rgb make_rgb(uint32_t r, uint32_t g, uint32_t b) { return r << 16 | g << 8 | b; }
PR_HD constexpr uint32_t red(Rgb colour) { return colour >> 16 & 255; }
PR_HD constexpr uint32_t green(Rgb colour) { return colour >> 8 & 255; }
PR_HD constexpr uint32_t blue(Rgb colour) { return colour & 255; }
PR_HD constexpr Rgba opaque(Rgb c) { return red(c) | green(c) << 8 | blue(c) << 16 | 0xFF000000U; }
PR_HD constexpr Rgba grey(uint32_t level) { return level * 0x010101U | 0xFF000000U; }

struct Float3 {
  float x, y, z;
  bool operator==(const Float3&) const = default;
};

PR_HD Float3 operator-(Float3 a, Float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
PR_HD float along(Float3 p, int axis) { return axis == 0 ? p.x : axis == 1 ? p.y : p.z; }

struct alignas(16) Point {
  float x, y, z;
  Rgb colour;
};

PR_HD uint32_t bits_of(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

PR_HD float float_of(uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// Unlike fmin and fmax these are one instruction on a CPU. A NaN in `a` gives `b`.
template <class T>
PR_HD constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}
template <class T>
PR_HD constexpr T greater(T a, T b) {
  return a > b ? a : b;
}
template <class T>
PR_HD constexpr T clamped(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

PR_HD constexpr size_t blocks_for(size_t items, size_t per_block) {
  return items / per_block + (items % per_block != 0 ? 1 : 0);
}

}  // namespace pixelrace
