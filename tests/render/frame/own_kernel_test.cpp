#include <filesystem>
#include <fstream>

#include "cuda/emulator/explore/moves.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "render/lab/inspection.hpp"
#include "render/lab/method_table.hpp"
#include "render/lab/stepping.hpp"
#include "render/tasks/zbuffer.hpp"
#include "tests/render/support.hpp"

namespace pixelrace {
namespace {

constexpr Size kSize{160, 120};

class OwnKernelTest : public BackendTest {
 protected:
  void SetUp() override {
    if (!emu::describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
    BackendTest::SetUp();
  }

  static Scene scene_with(std::string_view text, bool is_trusted = true) {
    return {.depth_test = kOwnTest,
            .kernel = {.text = "// Edited.\n" + std::string(text), .is_trusted = is_trusted}};
  }
  const Frame& draw(const Scene& scene) {
    renderer().draw(scene, model_, kSize, {.check = true});
    return renderer().frame();
  }
  void expect_failure(const std::string& line, emu::Verdict verdict) {
    try {
      draw(scene_with("__global__ void draw(Frame f) {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
                      line + "\n}"));
      ADD_FAILURE() << line;
    } catch (const emu::KernelError& error) {
      EXPECT_EQ(error.verdict, verdict) << error.what();
      EXPECT_EQ(error.remarks[0].line, 4) << error.what();
    }
    EXPECT_EQ(draw(scene_with(source_of(kAtomicTest))).tally.wrong(), 0U) << "after " << line;
  }

  ModelPtr model_ = demo_model(Demo::kKnot, 20'000);
};
ON_BOTH_BACKENDS(OwnKernelTest);

TEST_P(OwnKernelTest, EveryRightKernelOfTheCorpusDrawsNoWrongPixel) {
  const std::filesystem::path folder = PIXELRACE_SOURCE_DIR "/tests/corpus/zbuffer_right";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the source tree is not at " << folder;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
    std::ostringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    const Tally tally = draw(scene_with(text.str())).tally;
    EXPECT_GT(tally.covered, 1000U);
    EXPECT_EQ(tally.wrong(), 0U) << entry.path();
  }
}

TEST_P(OwnKernelTest, ARacyOneIsMeasuredAndJoinsTheTable) {
  const Scene scene = scene_with(source_of(kNaiveTest));
  EXPECT_GT(draw(scene).tally.wrong(), 0U);
  EXPECT_EQ(renderer().frame().simulated, on_cpu());
  const MethodTable table = compare_methods(renderer(), scene, model_, kSize);
  EXPECT_EQ(table.rows.back().test, kOwnTest);
  EXPECT_GT(table.rows.back().tally.wrong(), 0U);
}

TEST_P(OwnKernelTest, OneThatIsNotTrustedRunsOnTheMachine) {
  const Scene scene = scene_with(source_of(kNaiveTest), false);
  EXPECT_TRUE(draw(scene).simulated);
  Renderer cpu(make_cpu_backend());
  cpu.draw(scene, model_, kSize);
  EXPECT_TRUE(same(renderer().cells(), cpu.cells()));
}

TEST_P(OwnKernelTest, OneThatHangsOrWritesWildTakesNothingWithIt) {
  expect_failure("while (i == 777 && *(volatile int*)f.lock == 0) {}", emu::Verdict::kInconclusive);
  expect_failure("if (i == 777) f.cell[1LL << 33] = 1;", emu::Verdict::kFault);
  expect_failure("if (i == 777) f.depth[f.pixels] = 1;", emu::Verdict::kFault);
  expect_failure("__shared__ volatile int s[8]; s[i == 777 ? f.n : 0] = 1;", emu::Verdict::kFault);
  expect_failure("assert(i != 777);", emu::Verdict::kFault);
  expect_failure("nonsense;", emu::Verdict::kError);
}

TEST_P(OwnKernelTest, OneMayUseEveryKindOfMemory) {
  draw(scene_with(R"(
    __device__ int table[2] = {1, 2};
    __constant__ int fixed[2] = {10, 20};
    __device__ __noinline__ int get(const int* from, int i) { return from[i]; }
    __global__ void draw(Frame f) {
      __shared__ int tile[2];
      if (blockIdx.x + threadIdx.x > 0) return;
      const int one = f.lock[f.pixels - 1] + 1;
      int own[2] = {};
      own[one] = 100, tile[one] = 1000;
      printf("%d %d %.2f", table[one] + fixed[one] + own[one] + tile[one],
             get(table, one) + get(fixed, one) + get(own, one) + get(tile, one), sin(1e22 * one));
    })"));
  EXPECT_EQ(renderer().printed(), "1122 1122 -0.85");
}

TEST_P(OwnKernelTest, OneThatSpoilsItsInputsSpoilsNoLaterFrame) {
  expect_failure("((int*)f.pixel)[i % 32] = 1 << 30;", emu::Verdict::kFault);
  EXPECT_EQ(draw({.depth_test = test_named("atomic-plain")}).tally.wrong(), 0U);
}

TEST_P(OwnKernelTest, PrintsAndStartsItsVariablesAfreshInEachFrame) {
  const Scene scene = scene_with(
      "__device__ int runs = 40;\n"
      "__global__ void draw(Frame f) { if (blockIdx.x + threadIdx.x == 0) printf(\"%d %d\\n\", ++runs, "
      "f.pixels); }");
  for (int frame = 0; frame < 2; ++frame) {
    EXPECT_EQ(draw(scene).tally.lost_updates, renderer().frame().tally.covered);
    EXPECT_EQ(renderer().printed(), "41 19200\n");
  }
}

TEST_P(OwnKernelTest, AWrongPixelOpensAsTheScheduleThatMadeIt) {
  for (const char* name : {"none", "naive", "volatile", "atomic-depth"}) {
    const Scene scene = scene_with(source_of(test_named(name)), false);
    draw(scene);
    const Inspection pixel = inspect(renderer(), {});
    ASSERT_TRUE(pixel.schedule.has_value()) << name;
    const auto [steps, made_the_pixel] = pixel.schedule.value();
    EXPECT_TRUE(made_the_pixel) << name;

    Progress progress;
    const TaskProblem problem = zbuffer_problem(renderer().frame().request.module, {steps.fragments.value()});
    emu::Stepper stepper(problem, steps.threads.value(), progress);
    for (const emu::Move& move : steps.moves.value()) stepper.apply(move);
    const auto [depth, colour] = zbuffer_result(stepper.executor().device(), 0);
    EXPECT_EQ(make_cell(bits_of(depth), colour), pixel.drawn) << name;
    EXPECT_LE(stepper.shown().size(), 4U) << name;
  }
}

}  // namespace
}  // namespace pixelrace
