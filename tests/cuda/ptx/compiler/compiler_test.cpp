#include "cuda/ptx/program/limits.hpp"
#include "tests/cuda/ptx/support.hpp"

namespace pixelrace::ptx {
namespace {

class Compiler : public NeedsCompiler {
 protected:
  void expect_refusal(const std::string& text, int line, const std::string& words) {
    expect_failure([&] { module_of(text); }, Verdict::kError, line, words);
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

TEST_F(Compiler, RefusesTextThatIsTooLongOrIsNoText) {
  expect_refusal(std::string(kMaxKernelBytes + 1, ' '), 0, "256 KiB");
  expect_refusal(std::string("/\0/\0", 4), 1, "UTF-8");
}

TEST_F(Compiler, OutlivesARunawayCompilation) {
  std::string text = "#define A0 x = x * x + 1;\n";
  for (int level = 1; level <= 40; ++level) {
    const std::string lower = " A" + std::to_string(level - 1);
    text.append("#define A").append(std::to_string(level)).append(lower).append(lower).append("\n");
  }
  expect_refusal(text + "__global__ void k(int* a) { int x = *a; A40 *a = x; }", 0, "limit");
  EXPECT_EQ(module_of("__global__ void fine() {}")->programs.size(), 1U);
}

TEST_F(Compiler, NamesTheLineOfWhatTheMachineLacks) {
  expect_refusal("__global__ void k(float* a, cudaTextureObject_t t) {\n  *a = tex1Dfetch<float>(t, 0);\n}",
                 2, "tex");
}

}  // namespace
}  // namespace pixelrace::ptx
