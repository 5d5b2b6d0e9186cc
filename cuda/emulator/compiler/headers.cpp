#include "cuda/emulator/compiler/source_words.hpp"

#include <vector>

namespace pixelrace::emu {
namespace {

// NVRTC knows CUDA's own types and functions, `printf` and `assert`, but nothing of the C library's headers.
constexpr const char* kCommon = R"cuda(
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
#ifdef PIXELRACE_WITH_LIBRARIES  // which declare these two again, in this way
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
typedef long int64_t;
typedef unsigned long uint64_t;
#endif
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
typedef unsigned int uint;
typedef unsigned short ushort;
#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define UINT32_C(x) x##U
#define INT64_C(x) x##L
#define UINT64_C(x) x##UL
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define CUDART_INF_F INFINITY
#define CUDART_INF HUGE_VAL
#define CUDART_NAN_F NAN
#define CUDART_NAN ((double)NAN)
#define CUDART_PI_F 3.141592654f
#define CUDART_PI M_PI
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_SQRT2 1.41421356237309504880
#define MIXED(f) template <class A, class B> __device__ double f(A a, B b) { return f((double)a, (double)b); }
MIXED(fmin) MIXED(fmax) MIXED(fmod) MIXED(pow) MIXED(atan2) MIXED(hypot) MIXED(copysign)
#undef MIXED
#define IN_DOUBLE(f) template <class A> __device__ double f(A a) { return f((double)a); }
IN_DOUBLE(sqrt) IN_DOUBLE(cbrt) IN_DOUBLE(exp) IN_DOUBLE(exp2) IN_DOUBLE(log) IN_DOUBLE(log2) IN_DOUBLE(log10)
IN_DOUBLE(sin) IN_DOUBLE(cos) IN_DOUBLE(tan) IN_DOUBLE(atan) IN_DOUBLE(floor) IN_DOUBLE(ceil) IN_DOUBLE(round)
IN_DOUBLE(fabs)
#undef IN_DOUBLE
namespace std {
template <class T> __device__ void swap(T& a, T& b) { T was = a; a = b; b = was; }
template <class T> struct numeric_limits;
#define LIMITS(T, low, least, most, endless, step) \
  template <> struct numeric_limits<T> { \
    __device__ static constexpr T lowest() { return low; } \
    __device__ static constexpr T min() { return least; } \
    __device__ static constexpr T max() { return most; } \
    __device__ static constexpr T infinity() { return endless; } \
    __device__ static constexpr T epsilon() { return step; } \
  };
#define WHOLE(T, least, most) \
  LIMITS(signed T, least, least, most, 0, 0) LIMITS(unsigned T, 0, 0, (unsigned T)-1, 0, 0)
LIMITS(float, -FLT_MAX, FLT_MIN, FLT_MAX, INFINITY, FLT_EPSILON)
LIMITS(double, -DBL_MAX, DBL_MIN, DBL_MAX, HUGE_VAL, DBL_EPSILON)
WHOLE(char, SCHAR_MIN, SCHAR_MAX) WHOLE(short, SHRT_MIN, SHRT_MAX) WHOLE(int, INT_MIN, INT_MAX)
WHOLE(long, LONG_MIN, LONG_MAX) WHOLE(long long, LLONG_MIN, LLONG_MAX)
#undef WHOLE
#undef LIMITS
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::intptr_t, ::uintptr_t;
using ::size_t, ::ptrdiff_t, ::printf, ::memcpy, ::memset, ::min, ::max, ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::fmod;
using ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::exp2, ::log, ::log2, ::log10, ::sin, ::cos, ::tan, ::asin, ::acos, ::atan;
using ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::floor, ::ceil, ::trunc, ::round, ::copysign, ::isnan, ::isinf, ::isfinite;
}
)cuda";

}  // namespace

std::span<const Header> headers() {
  static const std::vector<Header> kHeaders = [] {
    static const std::string kFirst = kCommon + helpers_of_instrumented_text();
    std::vector<Header> all{{"pixelrace.h", kFirst.c_str()}};
    // clang-format off
    for (const char* name : {
             "cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h", "device_functions.h",
             "device_atomic_functions.h", "vector_types.h", "vector_functions.h", "math_constants.h", "math_functions.h",
             "assert.h", "float.h", "inttypes.h", "limits.h", "math.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h",
             "stdlib.h", "string.h", "time.h", "unistd.h", "sys/time.h", "cassert", "cfloat", "cinttypes", "climits", "cmath",
             "cstddef", "cstdint", "cstdio", "cstdlib", "cstring", "ctime", "algorithm", "chrono", "fstream", "iomanip",
             "iostream", "limits", "numeric", "random", "string", "utility", "vector", "curand.h"})
      all.push_back({name, ""});
    // clang-format on
    return all;
  }();
  return kHeaders;
}

}  // namespace pixelrace::emu
