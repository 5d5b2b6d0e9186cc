#pragma once

#include <array>

#include "cuda/kernels/depth/atomic_depth.hpp"
#include "cuda/kernels/depth/atomic_plain.hpp"
#include "cuda/kernels/depth/cas.hpp"
#include "cuda/kernels/depth/lock.hpp"
#include "cuda/kernels/depth/naive.hpp"
#include "cuda/kernels/depth/none.hpp"
#include "cuda/kernels/depth/two_pass.hpp"
#include "cuda/kernels/depth/volatile.hpp"

namespace pixelrace {

enum class DepthTest : uint8_t {
  kNone,
  kNaive,
  kVolatile,
  kAtomicDepth,
  kLock,
  kCas,
  kTwoPass,
  kAtomicPlain,
  kAtomic
};
inline constexpr std::array kDepthTestNames{"none", "naive",    "volatile",     "atomic-depth", "lock",
                                            "cas",  "two-pass", "atomic-plain", "atomic"};

constexpr bool is_racy(DepthTest test) { return test < DepthTest::kLock; }
constexpr const char* name_of(DepthTest test) { return kDepthTestNames[static_cast<size_t>(test)]; }

/// One thread for each point.
struct DrawPoints {
  const Point* points;
  size_t count;
  View view;
  Target target;
  int block_size;
  /// Picks the interleaving where a race is simulated.
  uint64_t seed;

  template <void (*kTest)(Target, Fragment)>
  PR_HD void run(size_t thread) const {
    view.for_each_fragment(points[thread], [&](Fragment f) { kTest(target, f); });
  }
};

template <void (*kTest)(Target, Fragment)>
struct DrawWith : DrawPoints {
  PR_HD void operator()(size_t thread) const { run<kTest>(thread); }
};

/// Calls `launch` with each pass of an exact test that has one thread for each point.
template <class Launch>
void launch_exact_test(DepthTest test, const DrawPoints& draw, Launch launch) {
  if (test == DepthTest::kLock) return launch(DrawWith<lock_test>{draw});
  if (test == DepthTest::kCas) return launch(DrawWith<cas_test>{draw});
  if (test != DepthTest::kTwoPass) return launch(DrawWith<atomic_test>{draw});
  launch(DrawWith<depth_pass>{draw});
  launch(DrawWith<colour_pass>{draw});
}

}  // namespace pixelrace
