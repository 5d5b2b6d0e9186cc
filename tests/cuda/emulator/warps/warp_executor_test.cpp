#include <tbb/task_arena.h>

#include <cstring>

#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

using BothMachines = OnTheCorpus;
ON_THE_CORPUS(BothMachines, sample.verdict == "right" && !sample.has_task() && sample.bytes != "varies");

TEST_P(BothMachines, LeaveTheSameBytes) {
  const TaskProblem problem = launch_of(sample().request(), module_of(sample().text));
  const Arrays arrays = run_in_warps(problem);
  EXPECT_TRUE(arrays == run_by_threads(problem));
  EXPECT_TRUE(arrays == run_in_warps(problem, 2));
  const TaskProblem as_written = launch_of(sample().request(), problem.described);
  EXPECT_TRUE(arrays == run_by_threads(as_written));
}

using Machine = NeedsCompiler;

TEST_F(Machine, ComputesKnownValues) {
  const Arrays arrays = run_in_warps(problem(R"(
      __constant__ int kSquares[3] = {1, 4, 9};
      __device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
      __global__ void k(int* out, int seven) {
        __shared__ int s[32];
        int t = threadIdx.x, sum = t;
        s[t] = t * seven;
        __syncthreads();
        for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
        unsigned odd = __ballot_sync(~0u, t & 1);
        atomicAdd(&out[0], 2);
        if (t != 0) return;
        out[1] = sum, out[2] = s[31], out[3] = odd >> 28, out[4] = fibonacci(seven + 3), out[5] = kSquares[seven - 5];
        out[6] = -seven / 2, out[7] = (int)(1000 * sin((double)seven)), out[8] = __float2int_rn(seven * 0.5f);
      })",
                                             "1", "32", "zeros:36,7"));
  std::array<int32_t, 9> values{};
  std::memcpy(values.data(), arrays[0].data(), sizeof values);
  EXPECT_EQ(values, (std::array{64, 496, 217, 10, 55, 9, -3, 656, 4}));
}

TEST_F(Machine, GivesASeedTheSameRaceOnAnyNumberOfCores) {
  const TaskProblem racy =
      problem("__global__ void k(int* a) { a[threadIdx.x * blockIdx.x % 97] += threadIdx.x; }", "400", "256",
              "zeros:388");
  const Arrays arrays = run_in_warps(racy, 5);
  for (const int cores : {1, 7})
    EXPECT_TRUE(tbb::task_arena(cores).execute([&] { return run_in_warps(racy, 5); }) == arrays);
  EXPECT_FALSE(run_in_warps(racy, 6) == arrays);
}

TEST_F(Machine, Prints) {
  std::string printed;
  run_in_warps(
      problem(R"(__global__ void k(float x) { printf("%d %5.2f %s %llx%%\n", -3, x, "ok", 1ULL << 40); })",
              "1", "1", "2.5"),
      1, &printed);
  EXPECT_EQ(printed, "-3  2.50 ok 10000000000%\n");
}

TEST_F(Machine, NamesTheThreadAndLineOfAFaultOrAHang) {
  const auto expect = [&](const std::string& line, Verdict verdict, const std::string& words) {
    const TaskProblem bad =
        problem("__global__ void k(volatile int* a) {\n" + line + "\n}", "1", "8", "zeros:20");
    expect_failure([&] { run_in_warps(bad); }, verdict, 2, words);
  };
  expect("a[threadIdx.x] = 1;", Verdict::kFault, "thread 5 writes a[5]");
  expect("assert(threadIdx.x != 6);", Verdict::kFault, "thread 6");
  expect("while (threadIdx.x == 3 && a[0] == 0) {}", Verdict::kInconclusive, "thread 3");
}

}  // namespace
}  // namespace pixelrace::emu
