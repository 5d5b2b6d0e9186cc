#include <sys/stat.h>
#include <unistd.h>

#include <cfloat>
#include <cmath>
#include <csignal>
#include <cstring>
#include <future>
#include <regex>

#include "cuda/emulator/compiler/nvrtc.hpp"
#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

class Compiler : public NeedsCompiler {
 protected:
  void expect_refusal(const std::string& text, int line, const std::string& words) {
    expect_failure(
        [&] {
          for (const Program& program : module_of(text)->programs) program.require_runnable();
        },
        Verdict::kError, line, words);
  }
};

TEST_F(Compiler, PutsErrorsAndWarningsAtTheirLines) {
  expect_refusal("__global__ void k(int* a) {\n  int b = 1;\n  *a = c;\n}", 3, "\"c\" is undefined");
  const Compiled compiled = compile("__global__ void k() {\n  int unused;\n}", "", progress_);
  ASSERT_EQ(compiled.warnings.size(), 1U);
  EXPECT_EQ(compiled.warnings[0].line, 2);
}

TEST_F(Compiler, TakesTheUsualHeadersAndReadsNoFile) {
  EXPECT_EQ(
      module_of("#include <cuda_runtime.h>\n#include <stdio.h>\n#include <cstdint>\n#include <float.h>\n"
                "__global__ void k(float* a, uint32_t n) { a[n] = FLT_MAX; }")
          ->programs.size(),
      1U);
  expect_refusal("#include \"" PIXELRACE_CORPUS "/race_free/ripple_image.cu\"\n", 1, "");
}

TEST_F(Compiler, KnowsEveryConstantThatItsHeadersDefine) {
  std::string text = "__global__ void k(double* a) {\n";
  const std::string common = headers()[0].text;
  const std::regex constant(R"(#define (\w+) )");
  for (std::sregex_iterator found(common.begin(), common.end(), constant), end; found != end; ++found)
    text.append("*a++ = ").append((*found)[1]).append(";\n");
  ASSERT_NE(text.find("CUDART_INF_F"), text.npos);
  EXPECT_EQ(module_of(text + "}")->programs.size(), 1U);
}

TEST_F(Compiler, GivesTheValuesOfTheCLibrary) {
  const Arrays left = run_by_threads(problem(R"(
      __global__ void k(double* a, int n) {
        a[0] = INFINITY, a[1] = std::numeric_limits<double>::infinity(), a[2] = isnan(NAN), a[3] = sqrt(n);
        a[4] = std::fmin(2.f, 0.1), a[5] = std::numeric_limits<float>::lowest();
        std::swap(a[2], a[3]);
      })",
                                             "1", "1", "zeros:48,9"));
  std::array<double, 6> values{};
  std::memcpy(values.data(), left[0].data(), sizeof values);
  EXPECT_EQ(values, (std::array<double, 6>{HUGE_VAL, HUGE_VAL, 3, 1, 0.1, -FLT_MAX}));
}

TEST_F(Compiler, TakesTheNoBreakSpacesOfPastedCode) {
  EXPECT_EQ(module_of("__global__\u00a0void k(int* a) {\n\u00a0\u00a0*a = 1;\n}")->programs.size(), 1U);
}

TEST_F(Compiler, HintsAtWhatToWriteInstead) {
  expect_refusal("__global__ void k(int* a) { *a = __shfl_down(*a, 1); }", 1, "__shfl_down_sync");
  expect_refusal("__global__ void k(int* a) { *a = \u22121; }", 1, "pasted");
  expect_refusal("__global__ void k(__half* a) {}", 1, "#include <cuda_fp16.h>");
  expect_refusal("#include <cuda/nothing>\n__global__ void k(cuda::nothing* a) {}", 2,
                 "cuda/nothing is not installed");
}

TEST_F(Compiler, LeavesOutHostCodeAndKeepsTheLineNumbers) {
  const std::string host = R"(#include <iostream>
#include <vector>
#define CHECK(call) do { if (call) exit(1); } while (0)
const int kSize = 4;
static void fill(std::vector<int>& values) { for (int& each : values) each = '}'; }
__global__ void k(int* a) { a[0] = kSize; }
int main() {
  int* a;
  CHECK(cudaMalloc(&a, 4));
  k<<<1, 1>>>(a);
  std::cout << "__global__ {" << std::endl;
}
)";
  EXPECT_EQ(module_of(host)->programs.size(), 1U);
  expect_refusal(host + "__global__ void other(int* a) { *a = missing; }", 13, "missing");
}

TEST_F(Compiler, RefusesTextThatIsTooLongOrIsNoText) {
  expect_refusal(std::string(kMaxJoinedBytes + 1, ' '), 0, "1 MiB");
  expect_refusal(std::string("/\0/\0", 4), 1, "UTF-8");
}

std::string runaway_text() {
  std::string text = "#define A0 x = x * x + 1;\n";
  for (int level = 1; level <= 40; ++level) {
    const std::string lower = " A" + std::to_string(level - 1);
    text.append("#define A").append(std::to_string(level)).append(lower).append(lower).append("\n");
  }
  return text + "__global__ void k(int* a) { int x = *a; A40 *a = x; }";
}

TEST_F(Compiler, OutlivesARunawayCompilation) {
  expect_refusal(runaway_text(), 0, "limit");
  EXPECT_EQ(module_of("__global__ void fine() {}")->programs.size(), 1U);
}

TEST_F(Compiler, IsNotChargedForTheTimeThatItIsStopped) {
  constexpr std::chrono::seconds kPatience(1);
  Helper helper(kCompilerJob);
  kill(helper.process(), SIGSTOP);
  auto asking = std::async(std::launch::async, [&] { return helper.ask({}, kPatience, [] {}); });
  EXPECT_EQ(asking.wait_for(kPatience * 1.3), std::future_status::timeout);
  kill(helper.process(), SIGCONT);
  EXPECT_EQ(asking.get().message.size(), kAnswerParts);
}

TEST_F(Compiler, IsGivenUpOnWhetherItComputesOrSleepsForEver) {
  constexpr std::chrono::milliseconds kPatience(100);
  EXPECT_EQ(
      Helper(kCompilerJob).ask({runaway_text(), "", "--generate-line-info", ""}, kPatience, [] {}).no_answer,
      Helper::NoAnswer::kOutOfTime);

  // Opening a pipe that has no writer never ends.
  const std::string pipe = testing::TempDir() + "nvrtc-" + std::to_string(getpid());
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const char* named = std::getenv("PIXELRACE_NVRTC");
  const std::string earlier = named != nullptr ? named : "";
  setenv("PIXELRACE_NVRTC", pipe.c_str(), 1);
  Helper sleeper(kCompilerJob);
  earlier.empty() ? unsetenv("PIXELRACE_NVRTC") : setenv("PIXELRACE_NVRTC", earlier.c_str(), 1);
  EXPECT_EQ(sleeper.ask({}, kPatience, [] {}).no_answer, Helper::NoAnswer::kOutOfTime);
  std::filesystem::remove(pipe);
}

TEST_F(Compiler, NamesTheLineOfWhatTheMachineLacks) {
  expect_refusal("__global__ void k(float* a, cudaTextureObject_t t) {\n  *a = tex1Dfetch<float>(t, 0);\n}",
                 2, "tex");
}

}  // namespace
}  // namespace pixelrace::emu
