#pragma once

#include <cstdint>

namespace pixelrace {

/// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed * 0xD1342543DE82EF95U) {}

  void skip(std::uint64_t draws) { state_ += draws * kStep; }

  std::uint64_t bits() {
    std::uint64_t z = state_ += kStep;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
  }
  /// For a limit of at most 2^32.
  std::uint32_t below(std::uint64_t limit) {
    return static_cast<std::uint32_t>((bits() >> 32) * limit >> 32);
  }
  double unit() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double between(double low, double high) { return low + (high - low) * unit(); }

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15U;

  std::uint64_t state_;
};

}  // namespace pixelrace
