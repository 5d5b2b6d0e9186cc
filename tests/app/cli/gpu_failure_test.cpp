// The real program, on a CUDA runtime that returns the documented error codes.
#include <fmt/format.h>

#include "app/io/images/png.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

#ifndef PIXELRACE_STAND_IN
#define PIXELRACE_STAND_IN ""
#endif

class GpuFailure : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    if (std::string_view(PIXELRACE_STAND_IN).empty()) GTEST_SKIP() << "this build has no CUDA back end";
  }

  /// `variables` are those of tests/cuda/device/stand_in_runtime.cpp.
  static Outcome run_with(const std::string& variables, const std::string& arguments) {
    return run(arguments, fmt::format("CUDA_VISIBLE_DEVICES= {} '{}'", variables, PIXELRACE_STAND_IN));
  }
};

constexpr const char* kRender = "render --points 20000 --size 64x48 --report -o a.png";

TEST_F(GpuFailure, TheCpuTakesOverUnlessCudaWasNamed) {
  succeed(std::string(kRender) + " --backend cpu");
  const Image expected = read_png("a.png");
  EXPECT_EQ(Json::parse(run_with("", kRender).out)["device"], "Stand-in 0");
  for (const auto& [variables, cause] :
       {std::pair{"STAND_IN_FAULT='cudaGetLastError 222'", "update the NVIDIA driver"},
        {"STAND_IN_FAULT='cudaGetLastError 209'", "error 209"},
        {"STAND_IN_FAULT='cudaGetLastError 701 1'", "error 701"},
        {"STAND_IN_FAULT='cudaStreamSynchronize 702 4'", "watchdog"},
        {"STAND_IN_FAULT='cudaMemcpyAsync 700 4'", "error 700"},
        {"STAND_IN_FAULT='cudaMalloc 2'", "error 2 "},
        {"STAND_IN_FAULT='cudaMalloc 2 7'", "error 2 "},
        {"STAND_IN_FREE=1000", "of GPU memory"}}) {
    SCOPED_TRACE(variables);
    const Outcome automatic = run_with(variables, kRender);
    ASSERT_EQ(automatic.status, 0) << automatic.err;
    EXPECT_NE(automatic.err.find(cause), std::string::npos) << automatic.err;
    EXPECT_EQ(Json::parse(automatic.out)["backend"], "cpu");
    EXPECT_EQ(read_png("a.png"), expected);

    const Outcome named = run_with(variables, std::string(kRender) + " --backend cuda");
    EXPECT_EQ(named.status, 1);
    EXPECT_NE(named.err.find(cause), std::string::npos) << named.err;
  }
}

TEST_F(GpuFailure, ASequenceGoesOnFromTheFrameThatFailed) {
  const std::string frames = "render --scene ripple --size 32x24 --frames 20 -o ";
  succeed(frames + "cpu.png --backend cpu");
  EXPECT_EQ(run_with("STAND_IN_FAULT='cudaGetLastError 719 10'", frames + "a.png").status, 0);
  EXPECT_NE(read_png("a-0000.png"), read_png("cpu-0000.png")) << "the stand-in's kernels draw nothing";
  EXPECT_EQ(read_png("a-0019.png"), read_png("cpu-0019.png"));
}

TEST_F(GpuFailure, DoctorTriesAKernel) {
  const Outcome outcome = run_with("STAND_IN_FAULT='cudaGetLastError 222'", "doctor");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_NE(outcome.out.find("Stand-in 0, but unusable: CUDA failed with error 222"), std::string::npos)
      << outcome.out;
}

}  // namespace
}  // namespace pixelrace
