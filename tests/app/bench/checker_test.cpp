#include "app/bench/checker.hpp"

#include <gtest/gtest.h>

#include "cuda/emulator/compiler/compiler.hpp"

namespace pixelrace {
namespace {

TEST(CheckerBenchmark, GetsExactResultsAndCountsItsWork) {
  if (!emu::describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  std::vector<uint64_t> work;
  for (const CheckerTiming& timing : benchmark_checker(48, 1 << 14, 1 << 12)) {
    EXPECT_TRUE(timing.exact) << timing.kernel;
    work.push_back(timing.work);
  }
  EXPECT_EQ(work, (std::vector<uint64_t>{48 * 48 * 48, 1 << 14, 1 << 12}));
}

}  // namespace
}  // namespace pixelrace
