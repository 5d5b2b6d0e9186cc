// The fast executor may only ever save time: the findings and the bytes are those of one thread at a time.
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "cuda/base/random.hpp"
#include "cuda/emulator/explore/lockstep/lockstep_executor.hpp"
#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

struct Ending {
  std::vector<Finding> findings;
  Arrays bytes;
  std::string footprint;
  uint64_t explained_blocks = 0;

  std::set<std::string> kinds() const {
    std::set<std::string> all;
    for (const Finding& finding : findings) all.emplace(finding.kind);
    return all;
  }
  std::string text() const {
    std::string all;
    for (const Finding& finding : findings) all += finding.text() + '\n';
    return all;
  }
};

Ending ending_of(const TaskProblem& problem, bool tries_warps_first = true, int cores = 1) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, cores);
  Device device = problem.device;
  UnwrittenValues origins;
  Progress progress;
  LockstepExecutor executor(device, origins, progress, true);
  executor.tries_warps_first = tries_warps_first;
  Ending ending;
  const Launch& launch = problem.device.launches()[0];
  try {
    tbb::task_arena(cores).execute([&] {
      executor.begin(launch);
      while (executor.resume() != LockstepExecutor::Outcome::kEnded) {
        if (executor.is_asleep()) executor.report_deadlock();
      }
    });
  } catch (const KernelError& error) {
    ending.findings.push_back(finding_of(error, *launch.program->source));
  }
  for (const Finding& finding : executor.take_findings()) ending.findings.push_back(finding);
  for (const Word result : problem.results) {
    if (const std::optional<Finding> found = origins.find_in(result, device.allocations()))
      ending.findings.push_back(*found);
  }
  for (const Allocation& buffer : device.allocations()) ending.bytes.push_back(buffer.storage);
  for (const auto& [key, bytes] : executor.footprint()) {
    ending.footprint +=
        fmt::format("\n{} {} {} {}:", key.region, key.page, static_cast<int>(key.touch), key.line);
    bytes.for_each_piece(
        [&](size_t offset, size_t count) { ending.footprint += fmt::format(" {}+{}", offset, count); });
  }
  ending.explained_blocks = executor.explained_blocks;
  return ending;
}

class BothExecutors : public NeedsCompiler {
 protected:
  TaskProblem as_written(const KernelRequest& request) {
    return launch_of(request, free_launch_task()->compile(request, Build::kAsWritten, progress_).module);
  }
  TaskProblem as_written(const std::string& text, const char* grid, const char* block,
                         const std::string& arguments) {
    return as_written({.text = text, .grid = grid, .block = block, .arguments = arguments});
  }
};

TEST_F(BothExecutors, AgreeOnTheCorpus) {
  size_t compared = 0;
  for (const Sample& sample : corpus()) {
    if (sample.has_task() || sample.verdict.empty() || sample.verdict == "error" ||
        sample.name.find("steps_over") != std::string::npos)
      continue;
    SCOPED_TRACE(sample.name);
    const TaskProblem problem = as_written(sample.request());
    const Ending fast = ending_of(problem), slow = ending_of(problem, false);
    EXPECT_EQ(fast.kinds(), slow.kinds()) << fast.text() << slow.text();
    ++compared;
  }
  EXPECT_GT(compared, 30U);
}

/// Each step is a kind, a divisor of the threads that take it, and three terms of an index.
constexpr const char* kScripted = R"cuda(
__device__ unsigned tickets;
__global__ void scripted(const int* steps, int count, int* data, int* sums) {
  __shared__ int tile[256];
  __shared__ bool is_last;
  int t = threadIdx.x, sum = t + blockIdx.x, own[4];
  for (const int* step = steps; step < steps + 5 * count; step += 5) {
    int kind = step[0], at = (t * step[2] + step[4]) & 255, far = (t * step[2] + blockIdx.x * step[3] + step[4]) & 4095;
    if (kind == 0) __syncthreads();
    if (kind == 1) __syncwarp();
    if (kind == 2) __syncwarp(t % 32 < 16 ? 0xFFFF : 0xFFFF0000);
    if (kind == 3) sum += __shfl_xor_sync(~0u, sum, 1);
    if (kind == 4) {
      __syncthreads();
      if (t == 0) { FENCE; is_last = atomicInc(&tickets, gridDim.x - 1) == gridDim.x - 1; FENCE; }
      __syncthreads();
      if (is_last) sum += data[(t * step[3] + step[4]) & 4095];
    }
    if (t % step[1] != 0) continue;
    if (kind == 5) tile[at] = sum;
    if (kind == 6) sum += tile[at];
    if (kind == 7) atomicAdd(&tile[at], 1);
    if (kind == 8) ((char*)tile)[at] = 1;
    if (kind == 9) data[far] = sum;
    if (kind == 10) sum += data[far];
    if (kind == 11) atomicAdd(&data[far], 1);
    if (kind == 12) ((short*)data)[far] = sum;
    if (kind == 13) sum += ((long long*)data)[far / 2] >> 20;
    if (kind == 14) sum += __ldg(&data[far]);
    if (kind == 15) own[at % 4] = sum;
    if (kind == 16) sum += own[at % 4] & step[3];
    if (kind == 17) FENCE;
  }
  sums[blockIdx.x * blockDim.x + t] = sum;
}
)cuda";

std::string random_script(Random& random) {
  const auto any = [&](std::initializer_list<int> choices) {
    return choices.begin()[random.below(choices.size())];
  };
  std::vector<int> steps;
  if (random.below(4) > 0)
    steps = {5, 1, 1, 0, 0, 5, 1, 1, 0, 64, 5, 1, 1, 0, 128, 5, 1, 1, 0, 192, 0, 1, 0, 0, 0};
  // Steps that mostly keep to one layout leave about half of the scripts right.
  const int stride = any({1, 1, 2, 3, -1}), apart = any({64, 256, 256}) * std::abs(stride);
  for (uint32_t left = 2 + random.below(6); left > 0; --left) {
    steps.insert(steps.end(), {static_cast<int>(random.below(18)), any({1, 1, 1, 3, 32, 64}),
                               random.below(6) > 0 ? stride : any({0, 1, 17}),
                               random.below(8) > 0 ? apart : any({0, 63, 600}),
                               random.below(3) > 0 ? 0 : any({1, 16, 32, 2048})});
    if (random.below(3) == 0) steps.insert(steps.end(), {any({0, 0, 1, 2}), 1, 0, 0, 0});
  }
  return fmt::format("[{}],{}", fmt::join(steps, ","), steps.size() / 5);
}

TEST_F(BothExecutors, AgreeOnRandomKernelsAndOnAnyNumberOfCores) {
  const char* more = std::getenv("PIXELRACE_SCRIPTS");
  const int scripts = more != nullptr ? std::atoi(more) : 150;
  int right = 0, proven = 0;
  for (int seed = 0; seed < scripts; ++seed) {
    Random random(seed);
    const std::string text =
        std::string(seed % 2 == 0 ? "#define FENCE __threadfence()" : "#define FENCE") + kScripted;
    const std::string arguments = random_script(random) + ",random:4096,zeros:4096";
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, arguments));
    const TaskProblem problem = as_written(text, "16", "64", arguments);
    const Ending slow = ending_of(problem, false), fast = ending_of(problem),
                 shared = ending_of(problem, true, 3);
    ASSERT_EQ(fast.kinds(), slow.kinds()) << fast.text() << slow.text();
    ASSERT_EQ(shared.text(), fast.text());
    ASSERT_TRUE(shared.bytes == fast.bytes);
    ASSERT_EQ(fast.footprint, slow.footprint);
    if (!slow.findings.empty()) continue;
    ASSERT_TRUE(fast.bytes == slow.bytes);
    ++right;
    proven += fast.explained_blocks <= 1 ? 1 : 0;
  }
  EXPECT_GT(right, scripts / 5);
  EXPECT_LT(right, scripts * 4 / 5);
  EXPECT_GT(proven, right * 9 / 10);
}

TEST_F(BothExecutors, ExplainOnlyTheBlockOfOneRacingPairAmongMillions) {
  const Ending ending = ending_of(as_written("__global__ void k(int* v) {\n int i = blockIdx.x * blockDim.x "
                                             "+ threadIdx.x;\n v[i == 2000003 ? 77777 : i] = i; }",
                                             "8192", "256", "zeros:8388608"),
                                  true, 2);
  ASSERT_EQ(ending.findings.size(), 1U);
  EXPECT_EQ(ending.findings[0].threads, (std::vector<uint32_t>{77777, 2000003}));
  EXPECT_EQ(ending.explained_blocks, 1U);
}

TEST_F(BothExecutors, ExplainAFaultOfEveryBlockAFewTimesAndStillFindAnother) {
  const Ending ending = ending_of(as_written(R"(__global__ void k(int* v) {
    __shared__ int tile[64];
    tile[threadIdx.x] = blockIdx.x;
    v[blockIdx.x * 64 + threadIdx.x] = tile[63 - threadIdx.x];
    if (blockIdx.x == 900 && threadIdx.x == 0) v[5] = -1; })",
                                             "1000", "64", "zeros:256000"));
  ASSERT_EQ(ending.findings.size(), 2U) << ending.text();
  EXPECT_EQ(ending.findings[0].race->lines(), std::pair(3, 4));
  EXPECT_EQ(ending.findings[1].race->lines(), std::pair(4, 5));
  EXPECT_LT(ending.explained_blocks, 8U);
}

TEST_F(BothExecutors, DoNotSayThatValuesAgreeIfOneLateBlockDiffers) {
  const auto agree = [&](int odd_block) {
    const char* text = "__global__ void k(int* flag, int odd) { *flag = blockIdx.x == odd ? 2 : 1; }";
    const Ending ending = ending_of(as_written(text, "500", "32", fmt::format("[1],{}", odd_block)));
    EXPECT_LT(ending.explained_blocks, 8U);
    return ending.findings.at(0).race->values_agree;
  };
  EXPECT_TRUE(agree(-1));
  EXPECT_FALSE(agree(400));
}

TEST_F(BothExecutors, TellALateUnwrittenValueFromPadding) {
  const auto ending_with = [&](int odd_block) {
    const char* text = R"(struct __align__(8) Pair { int number; char letter; };
      __global__ void k(Pair* to, int odd) {
        Pair made;
        made.letter = 1;
        if (blockIdx.x != odd) made.number = 2;
        *(long long*)&to[blockIdx.x * 32 + threadIdx.x] = *(long long*)&made; })";
    return ending_of(as_written(text, "200", "32", fmt::format("zeros:51200,{}", odd_block)));
  };
  EXPECT_EQ(ending_with(-1).text(), "");
  EXPECT_LT(ending_with(-1).explained_blocks, 8U);
  EXPECT_EQ(ending_with(150).kinds(), std::set<std::string>{"uninitialised"});
}

TEST_F(BothExecutors, GiveTicketsInTheOrderOfTheBlocksOnAnyNumberOfCores) {
  const TaskProblem problem = as_written(
      "__global__ void k(int* count, int* list, float* sum) { int i = blockIdx.x * 64 + threadIdx.x; "
      "list[atomicAdd(count, 1)] = i; atomicAdd(sum, 1.0f / (i + 1)); }",
      "300", "64", "[0],zeros:76800,[0]");
  const Ending shared = ending_of(problem, true, 4);
  EXPECT_EQ(shared.explained_blocks, 0U);
  EXPECT_TRUE(shared.bytes == ending_of(problem, false).bytes);
}

TEST_F(BothExecutors, RunAGridThatSynchronisesAndUndoItIfALaterPhaseRaces) {
  const auto ending_with = [&](int racing_step, bool tries_warps_first) {
    const char* text = R"(#include <cooperative_groups.h>
      __global__ void k(int* v, int racing_step) {
        int i = blockIdx.x * 64 + threadIdx.x;
        for (int step = 0; step < 4; ++step) {
          int next = v[(i + 70) % 512];
          if (step != racing_step) cooperative_groups::this_grid().sync();
          v[i] += next;
          cooperative_groups::this_grid().sync();
        } })";
    return ending_of(as_written(text, "8", "64", fmt::format("random:512,{}", racing_step)),
                     tries_warps_first, 2);
  };
  for (const int racing_step : {-1, 2}) {
    const Ending fast = ending_with(racing_step, true), slow = ending_with(racing_step, false);
    EXPECT_EQ(fast.findings.empty(), racing_step < 0) << fast.text();
    EXPECT_EQ(fast.explained_blocks == 0, racing_step < 0);
    EXPECT_EQ(fast.text(), slow.text());
    // The last buffer is the grid's count of blocks.
    EXPECT_TRUE(fast.bytes.rbegin()[1] == slow.bytes.rbegin()[1]);
  }
}

TEST_F(BothExecutors, FollowAChainOfFlagsFromBlockToBlock) {
  const auto ending_with = [&](int careless_writer, int careless_reader) {
    const char* text = R"(__global__ void k(int* flags, int* sums, int careless_writer, int careless_reader) {
      int b = blockIdx.x, i = b * 64 + threadIdx.x;
      if (b > 0 && threadIdx.x == 0) {
        while (atomicAdd(&flags[b - 1], 0) == 0) {}
        if (b != careless_reader) __threadfence();
      }
      __syncthreads();
      sums[i] = b > 0 ? sums[i - 64] + 1 : 0;
      if (b != careless_writer) __syncthreads();
      if (threadIdx.x == 0) {
        __threadfence();
        atomicExch(&flags[b], 1);
      } })";
    return ending_of(as_written(text, "100", "64",
                                fmt::format("zeros:400,zeros:25600,{},{}", careless_writer, careless_reader)),
                     true, 2);
  };
  EXPECT_EQ(ending_with(-1, -1).explained_blocks, 0U);
  EXPECT_EQ(ending_with(70, -1).kinds(), std::set<std::string>{"race"});
  EXPECT_EQ(ending_with(-1, 70).kinds(), std::set<std::string>{"race"});
}

TEST_F(BothExecutors, LetCheckJudgeMoreThreadsThanItCanSearch) {
  const auto report_for = [&](const char* statement) {
    const std::string text =
        fmt::format("__global__ void k(int* v) {{ int i = blockIdx.x * 256 + threadIdx.x; {} }}", statement);
    return check_kernel({.text = text,
                         .grid = "4100",
                         .block = "256",
                         .arguments = "zeros:4198400",
                         .task = free_launch_task()},
                        {}, progress_)
        .report;
  };
  const Report right = report_for("v[i] = i;"), counting = report_for("atomicAdd(&v[i % 8], 1);");
  EXPECT_TRUE(right.verdict == Verdict::kRight && right.is_exhaustive) << right.message();
  EXPECT_TRUE(counting.verdict == Verdict::kRight && !counting.is_exhaustive) << counting.message();
  EXPECT_EQ(report_for("v[i == 1000000 ? 3 : i] = i;").verdict, Verdict::kRace);
  EXPECT_EQ(report_for("v[i + 1] = i;").verdict, Verdict::kFault);
  EXPECT_EQ(report_for("while (i == 1000000 && v[i] == 0) {}").verdict, Verdict::kHang);
}

}  // namespace
}  // namespace pixelrace::emu
