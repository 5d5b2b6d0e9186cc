// Correctly rounded operations, so both back ends give the same bits. The device versions leave out the
// library's range checks and its slow conversion unit; tests/cuda/base/rounding_test.cu checks every
// mantissa.
#pragma once

#include "cuda/base/basics.hpp"

namespace pixelrace {

/// Adding this to a float within 2^22 of zero leaves its whole part in the low bits.
constexpr float kWholeNumberShift = 12582912.0F;

/// For 1e-30 <= x <= 1e30.
PR_HD float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float guess;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
  return fmaf(guess, fmaf(-x, guess, 1.0F), guess);
#else
  return 1.0F / x;
#endif
}

/// For 1e-30 <= x <= 1e30.
PR_HD float square_root(float x) {
#ifdef __CUDA_ARCH__
  float inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  const float guess = x * inverse;
  return fmaf(fmaf(-guess, guess, x), 0.5F * inverse, guess);
#else
  return std::sqrt(x);
#endif
}

/// For |x| < 2^22.
PR_HD int floor_to_int(float x) {
#ifdef __CUDA_ARCH__
  return __float_as_int(__fadd_rd(x, kWholeNumberShift)) - __float_as_int(kWholeNumberShift);
#else
  return static_cast<int>(std::floor(x));
#endif
}

/// For |x| < 2^22.
PR_HD float nearest_whole(float x) { return (x + kWholeNumberShift) - kWholeNumberShift; }

}  // namespace pixelrace
