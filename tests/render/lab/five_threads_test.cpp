#include "render/lab/five_threads.hpp"

#include <algorithm>

#include "tests/render/support.hpp"

namespace pixelrace {
namespace {

constexpr Depths kLucky{1, 7, 3, 40, 5}, kUnlucky{5, 40, 3, 7, 1};

uint32_t rounds_in(const Outcomes& outcomes) {
  uint32_t rounds = 0;
  for (const auto& [depth, count] : outcomes) rounds += count;
  return rounds;
}

using ContestTest = BackendTest;
ON_BOTH_BACKENDS(ContestTest);

TEST_P(ContestTest, AtomicAlwaysWinsAndNaiveDoesNot) {
  const FiveThreadResults results = run_five_threads(renderer().backend(), kLucky, 1);
  EXPECT_EQ(results.simulated, on_cpu());
  const uint32_t rounds = rounds_in(results.all_orders[0]);
  EXPECT_EQ(rounds % 120, 0U);
  EXPECT_GT(results.all_orders[0].size(), 1U);
  for (const size_t layout : {0, 1}) {
    EXPECT_EQ(results.all_orders_atomic[layout], (Outcomes{{1, rounds}}));
    for (const Outcomes& outcomes : {results.given_order[layout], results.all_orders[layout]}) {
      EXPECT_EQ(rounds_in(outcomes), rounds);
      for (const auto& [depth, count] : outcomes)
        EXPECT_EQ(std::count(kLucky.begin(), kLucky.end(), depth), 1) << depth;
    }
  }
}

TEST(Contest, cpu_keeps_the_first_lane_and_repeats_by_seed) {
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  for (const Depths& depths : {kLucky, kUnlucky}) {
    const FiveThreadResults results = run_five_threads(*cpu, depths, 1);
    const uint32_t rounds = rounds_in(results.given_order[0]);
    EXPECT_EQ(results.given_order[0], (Outcomes{{depths[0], rounds}}));
    for (const uint32_t depth : depths) EXPECT_EQ(results.all_orders[0].at(depth), rounds / 5);
    EXPECT_GT(results.given_order[1].size(), 1U) << "across blocks even the lucky order loses";
    EXPECT_EQ(run_five_threads(*cpu, depths, 1).all_orders, results.all_orders);
    EXPECT_NE(run_five_threads(*cpu, depths, 2).all_orders, results.all_orders);
  }
}

}  // namespace
}  // namespace pixelrace
