#include "cuda/emulator/blocks/grid_executor.hpp"
#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

using Checking = NeedsCompiler;

constexpr const char* kTicket =
    "__global__ void k(int* next, int* out) { out[atomicAdd(next, 1)] = threadIdx.x; }";

TEST_F(Checking, SaysWhetherItTriedAllSchedules) {
  const Report few = check(problem(kTicket, "1", "3", "zeros:4,zeros:12"), {}, progress_);
  EXPECT_TRUE(few.is_exhaustive);
  EXPECT_GE(few.schedules, 6U) << "three threads can take their tickets in six orders";
  const Report many = check(problem(kTicket, "1", "200", "zeros:4,zeros:800"), {}, progress_);
  EXPECT_STREQ(name_of(many.verdict), "right");
  EXPECT_FALSE(many.is_exhaustive);
  EXPECT_NE(many.summary.find("no proof"), std::string::npos) << many.summary;
}

TEST_F(Checking, ShrinksARaceAmongManyThreadsToTwo) {
  const Report report =
      check(problem("__global__ void k(int* a) {\n  int i = blockIdx.x * 256 + threadIdx.x;\n"
                    "  a[i == 900 ? 17 : i] = i;\n}",
                    "4", "256", "zeros:4096"),
            {}, progress_);
  ASSERT_STREQ(name_of(report.verdict), "race");
  EXPECT_EQ(report.witness.value().witness.threads, (std::vector<uint32_t>{17, 900}));
  EXPECT_EQ(report.races().at(0).lines(), std::pair(3, 3));
  EXPECT_NE(report.account.find("writes 900 to a[17] (line 3)"), std::string::npos) << report.account;
}

TEST_F(Checking, TellsARaceInALoopFromTheLapWhereItHappens) {
  const Report report = check(problem(R"(__global__ void k(int* a, int laps) {
    __shared__ int tile[64];
    for (int lap = 0; lap < laps; ++lap) {
      tile[threadIdx.x] = a[threadIdx.x];
      __syncthreads();
      a[threadIdx.x] += tile[63 - threadIdx.x];
    }
  })",
                                      "1", "64", "zeros:256,2"),
                              {}, progress_);
  ASSERT_STREQ(name_of(report.verdict), "race");
  EXPECT_NE(report.account.find("(line 4)"), std::string::npos) << report.account;
  EXPECT_NE(report.account.find("(line 6)"), std::string::npos) << report.account;
  EXPECT_EQ(report.account.find("barrier"), std::string::npos) << report.account;
}

TEST_F(Checking, RunsALongLaunchButGivesUpOnALongerOne) {
  const char* text = R"(__global__ void k(int* a, int laps) {
    unsigned x = threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < laps; ++i) x = x * x + i;
    a[blockIdx.x * 32 + threadIdx.x] = x;
  })";
  const TaskProblem longer = problem(text, "16", "32", "zeros:2048,130000");
  ProblemExecutor executor(longer, nullptr, nullptr, progress_);
  for (uint32_t thread = 0; thread < 512; ++thread) executor.run(*executor.thread(thread), {});
  EXPECT_TRUE(executor.has_launch_ended());
  EXPECT_GT(executor.work, ThreadExecutor::kWorkOfARun + 512 * ThreadExecutor::kWorkForEachThread);

  Device device = longer.device;
  SyncVariables flags;
  GridExecutor grid(device, flags, progress_);
  grid.bound(1'000'000);
  grid.begin(longer.device.launches()[0]);
  expect_failure([&] { grid.run_from(0); }, Verdict::kInconclusive, 0, "Try a smaller one");
}

TEST_F(Checking, NamesWhatLooksLikeASlip) {
  const std::string text =
      "template <int N> __global__ void k(float* a) { *a = N; }\n"
      "template __global__ void k<4>(float*);\n__global__ void other(float* a) {}";
  EXPECT_EQ(problem(text, "1", "1", "zeros:4", "k").device.launches()[0].program->name, "k<4>");
  expect_failure([&] { problem(text, "1", "1", "a.npy", "other"); }, Verdict::kError, 0,
                 "points to float32, but its file holds float64");

  const Report unfinished =
      check_kernel({.text = "__global__ void draw(Frame f) {}\n__global__ void Finish(Frame f) {}"}, {},
                   progress_)
          .report;
  EXPECT_NE(unfinished.summary.find("Finish is never launched"), std::string::npos) << unfinished.summary;
}

TEST_F(Checking, RefusesALaunchThatDoesNotFit) {
  const auto expect = [&](const char* grid, const char* block, const char* arguments, const char* words) {
    expect_failure([&] { problem("__global__ void k(int* out, short n) {}", grid, block, arguments); },
                   Verdict::kError, 0, words);
  };
  expect("1", "1", "zeros:4", "2 parameters");
  expect("1", "1", "4,4", "out is of the type int*");
  expect("1", "1", "zeros:4,zeros:4", "k(int* out, short n)");
  expect("1", "1", "zeros:4,1.5", "whole number");
  expect("1", "1", "zeros:4,70000", "16 bits");
  expect("1", "2048", "zeros:4,1", "1024");
  expect("65536x65535x65535", "1024", "zeros:4,1", "limit");
  EXPECT_THROW(problem("__global__ void k(int* out) {}", "1", "1", "zeros:999999999999"), UsageError);
  for (const char* bad : {"0", "2x", "1x2x3x4", "-1", "1.5"})
    EXPECT_THROW(parse_dimensions(bad), UsageError) << bad;
}

TEST_F(Checking, FollowsEveryWriteOfALaunchThatIsWithinTheLimits) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "skipped: 26 million writes take too long under the sanitizer";
#endif
  const TaskProblem fill = problem(
      "__global__ void k(float* a) {\n"
      "  for (int i = 0; i < 25600; ++i) a[threadIdx.x * 25600 + i] = 1;\n}",
      "1", "1024", "zeros:104857600");
  const Report report = check(fill, {}, progress_);
  EXPECT_STREQ(name_of(report.verdict), "right") << report.summary;
  EXPECT_TRUE(report.is_exhaustive);
}

TEST_F(Checking, TheStepperHoldsAStoreUntilItIsLanded) {
  const TaskProblem two =
      problem("__global__ void k(int* a) {\n  if (threadIdx.x == 0) a[0] = 7;\n  else a[1] = a[0] + 1;\n}",
              "1", "2", "zeros:8");
  Stepper stepper(two, {0, 1}, progress_);
  for (const uint32_t thread : {0, 1}) {
    while (stepper.movable(thread) != nullptr) stepper.apply({.thread = thread, .holds = thread == 0});
  }
  ASSERT_EQ(trace_of(stepper).held.size(), 1U);
  EXPECT_EQ(trace_of(stepper).held[0].cell.value, "7");
  stepper.apply({0, Move::Kind::kLand, trace_of(stepper).held[0].number});
  const uint8_t* left = stepper.executor().device().allocations()[0].storage.data();
  EXPECT_EQ(std::pair(left[0], left[4]), (std::pair<uint8_t, uint8_t>(7, 1)));
}

}  // namespace
}  // namespace pixelrace::emu
