// Compiles a loop twice, and picks at run time. Both versions round alike, since every fma is spelled out.
#pragma once

#include <atomic>

namespace pixelrace {

/// Tests clear this to run the portable version.
inline std::atomic<bool> allow_vector_instructions{true};

#ifdef __x86_64__
#define PR_WITH_AVX2 [[gnu::target("avx2,fma,bmi,bmi2"), gnu::flatten]]
inline bool has_avx2() {
  return allow_vector_instructions.load(std::memory_order_relaxed) && __builtin_cpu_supports("avx2") &&
         __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}
#define PR_WITH_AVX512 [[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx2,fma,bmi,bmi2"), gnu::flatten]]
inline bool has_avx512() {
  // Every processor with this one has the other three.
  return allow_vector_instructions.load(std::memory_order_relaxed) && __builtin_cpu_supports("avx512dq");
}
#else
#define PR_WITH_AVX2
#define PR_WITH_AVX512
inline bool has_avx2() { return false; }
inline bool has_avx512() { return false; }
#endif

// Before a loop in which no turn reads what another writes.
#ifdef __clang__
#define PR_LANES_ARE_INDEPENDENT
#else
#define PR_LANES_ARE_INDEPENDENT _Pragma("GCC ivdep")
#endif

template <class Work>
PR_WITH_AVX2 void run_with_avx2(const Work& work) {
  work();
}

template <class Work>
void vectorised(const Work& work) {
  if (has_avx2()) {
    run_with_avx2(work);
  } else {
    work();
  }
}

template <class Work>
PR_WITH_AVX512 void run_with_avx512(const Work& work) {
  work();
}

/// This compiles a third version, for loops that gain from wider vectors.
template <class Work>
void widely_vectorised(const Work& work) {
  if (has_avx512()) {
    run_with_avx512(work);
  } else {
    vectorised(work);
  }
}

}  // namespace pixelrace
