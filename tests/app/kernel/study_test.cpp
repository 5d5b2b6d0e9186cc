#include "app/kernel/study.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "cuda/base/random.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

emu::Trace after(const std::string& schedule, DepthTest test = kNaiveTest,
                 std::array<double, 5> depths = {1, 7, 3, 40, 5}) {
  Progress progress;
  return step_through({.depth_test = test, .lab = {.depths = depths, .schedule = schedule}}, progress);
}

std::string depth_in(const emu::Trace& trace) { return trace.memory.at(0).value; }

TEST(ShortSchedules, NaiveIsRightWhenThreadsTakeTurns) {
  std::string order = "01234";
  do {
    std::string schedule;
    for (const char thread : order) schedule.append(3, thread);
    const emu::Trace trace = after(schedule);
    EXPECT_TRUE(trace.is_over && !trace.failure) << schedule;
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(ShortSchedules, AnUpdateIsLostBetweenAReadAndItsWrite) {
  for (const DepthTest test : {kNaiveTest, test_named("volatile")}) {
    EXPECT_EQ(depth_in(after("300", test)), "inf");
    EXPECT_EQ(depth_in(after("30003", test)), "1");
    EXPECT_EQ(depth_in(after("300033", test)), "40");
  }
}

TEST(ShortSchedules, ABeatenThreadSkipsItsWrite) {
  EXPECT_EQ(after("00011").threads.at(1).waits_for, "done");
  EXPECT_EQ(depth_in(after("0001111")), "1");
}

TEST(ShortSchedules, InAWarpTheFirstLanesStoreStays) {
  EXPECT_EQ(depth_in(after("ww")), "inf");
  EXPECT_EQ(depth_in(after("www")), "1");
  const emu::Trace unlucky = after("www", kNaiveTest, {5, 40, 3, 7, 1});
  EXPECT_EQ(depth_in(unlucky), "5");
  EXPECT_TRUE(unlucky.failure.has_value());
}

TEST(ShortSchedules, ARightTestIsRightUnderAny) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    std::string schedule;
    while (schedule.size() < 4) schedule += "01234"[random.below(5)];
    for (const char* name : {"atomic", "lock", "cas", "two-pass"}) {
      const emu::Trace trace = after(schedule + "w", test_named(name));
      EXPECT_TRUE(trace.is_over && !trace.failure && depth_in(trace) == "1") << name << " " << schedule;
    }
  }
}

TEST(Study, AWitnessOpensInTheStepperAndFewerMovesUndoIt) {
  Progress progress;
  Scene scene{.depth_test = kNaiveTest};
  const Checked checked = check_kernel(studied_kernel(scene), progress);
  show_witness(scene, checked.witness.value());
  const emu::Trace trace = step_through(scene, progress);
  EXPECT_EQ(trace.failure.value().text(), checked.report.summary);
  scene.lab.stepping.moves = to_text(emu::first_moves(trace.witness.moves, 1));
  EXPECT_EQ(depth_in(step_through(scene, progress)), "inf");
}

}  // namespace
}  // namespace pixelrace
