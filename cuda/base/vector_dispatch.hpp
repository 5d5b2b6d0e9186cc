// Compiles a loop twice, and picks at run time. Both versions round alike, since every fma is spelled out.
#pragma once

#include <atomic>

namespace pixelrace {

/// Tests clear this to run the portable version.
inline std::atomic<bool> allow_vector_instructions{true};

#ifdef __x86_64__

template <class Work>
[[gnu::target("avx2,fma,bmi,bmi2"), gnu::flatten]] void run_with_avx2(const Work& work) {
  work();
}

template <class Work>
void vectorised(const Work& work) {
  if (allow_vector_instructions.load(std::memory_order_relaxed) && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    run_with_avx2(work);
  } else {
    work();
  }
}

#else

template <class Work>
void vectorised(const Work& work) {
  work();
}

#endif

}  // namespace pixelrace
