#include "render/lab/five_threads.hpp"

#include <algorithm>

#include "cuda/base/error.hpp"
#include "cuda/base/random.hpp"
#include "tests/render/support.hpp"

namespace pixelrace {
namespace {

constexpr Depths kLucky{1, 7, 3, 40, 5}, kUnlucky{5, 40, 3, 7, 1};

Stepper naive(std::string_view schedule, const Depths& depths = kLucky) { return {depths, false, schedule}; }

uint32_t rounds_in(const Outcomes& outcomes) {
  uint32_t rounds = 0;
  for (const auto& [depth, count] : outcomes) rounds += count;
  return rounds;
}

TEST(Stepper, NaiveIsRightWhenThreadsTakeTurns) {
  std::string order = "01234";
  do {
    std::string schedule;
    for (const char thread : order) schedule.append(3, thread);
    EXPECT_TRUE(naive(schedule).all_done());
    EXPECT_EQ(naive(schedule).pixel(), naive(schedule).right_answer()) << schedule;
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Stepper, NaiveLosesAnUpdateBetweenAReadAndItsWrite) {
  const Stepper stale = naive("3000");
  EXPECT_EQ(stale.pixel(), 1U);
  EXPECT_EQ(stale.threads()[3].seen, kStartingDepth);
  EXPECT_EQ(stale.threads()[1].seen, std::nullopt);
  EXPECT_FALSE(stale.all_done());
  EXPECT_EQ(naive("300033").pixel(), 40U);
  EXPECT_EQ(naive("300033").right_answer(), 1U);
}

TEST(Stepper, ABeatenThreadSkipsItsWrite) {
  const Stepper stepper = naive("00011");
  EXPECT_TRUE(stepper.is_done(stepper.threads()[1]));
  EXPECT_EQ(naive("0001111").pixel(), 1U);
}

TEST(Stepper, InAWarpTheFirstLanesStoreStays) {
  EXPECT_EQ(naive("ww").pixel(), kStartingDepth);
  EXPECT_EQ(naive("www", kLucky).pixel(), kLucky[0]);
  EXPECT_EQ(naive("www", kUnlucky).pixel(), kUnlucky[0]);
  EXPECT_TRUE(naive("wwww").all_done());
}

TEST(Stepper, AWarpStepLetsStragglersCatchUp) {
  const Stepper stepper = naive("22w");
  for (size_t i = 0; i < kLucky.size(); ++i) EXPECT_EQ(stepper.threads()[i].line, i == 2 ? 2U : 1U);
}

TEST(Stepper, AtomicIsRightUnderAnySchedule) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string schedule;
    while (!Stepper(kUnlucky, true, schedule).all_done()) schedule += "01234w"[random.below(6)];
    EXPECT_EQ(Stepper(kUnlucky, true, schedule).pixel(), 1U) << schedule;
  }
  EXPECT_EQ(Stepper(kUnlucky, true, "21").threads()[1].seen, 3U);
}

TEST(Stepper, DroppingTheLastMoveUndoesIt) {
  std::string schedule = "300033";
  for (const auto& [pixel, line] : {std::pair{40U, 3U}, {1U, 2U}, {1U, 1U}, {kStartingDepth, 1U}}) {
    EXPECT_EQ(naive(schedule).pixel(), pixel) << schedule;
    EXPECT_EQ(naive(schedule).threads()[3].line, line) << schedule;
    schedule.pop_back();
  }
}

TEST(Stepper, RefusesAnUnknownMove) {
  for (const char* schedule : {"5", "0 1", "W"}) EXPECT_THROW(naive(schedule), UsageError);
}

using ContestTest = BackendTest;
ON_BOTH_BACKENDS(ContestTest);

TEST_P(ContestTest, AtomicAlwaysWinsAndNaiveDoesNot) {
  const ContestResults results = run_contests(renderer().backend(), kLucky, 1);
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

TEST(Contest, cpu_agrees_with_the_stepper_and_repeats_by_seed) {
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  for (const Depths& depths : {kLucky, kUnlucky}) {
    const ContestResults results = run_contests(*cpu, depths, 1);
    const uint32_t rounds = rounds_in(results.given_order[0]);
    EXPECT_EQ(results.given_order[0], (Outcomes{{naive("www", depths).pixel(), rounds}}));
    for (const uint32_t depth : depths) EXPECT_EQ(results.all_orders[0].at(depth), rounds / 5);
    EXPECT_GT(results.given_order[1].size(), 1U) << "across blocks even the lucky order loses";
    EXPECT_EQ(run_contests(*cpu, depths, 1).all_orders, results.all_orders);
    EXPECT_NE(run_contests(*cpu, depths, 2).all_orders, results.all_orders);
  }
}

}  // namespace
}  // namespace pixelrace
