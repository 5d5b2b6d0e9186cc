// The corpus on a real GPU, from the same PTX that the machine runs.
#include <cmath>
#include <cstring>

#include "cuda/base/random.hpp"
#include "cuda/device/gpu.hpp"
#include "cuda/device/runtime.hpp"
#include "tests/cuda/emulator/support.hpp"

#if CUDART_VERSION >= 12080  // the first runtime that loads PTX

namespace pixelrace::emu {
namespace {

Arrays run_on_the_gpu(TaskProblem& problem) {
  constexpr const char* kDoing = "running a kernel of the corpus";
  const auto must = [](cudaError_t status) { pixelrace::check(status, kDoing); };
  cudaLibrary_t library = nullptr;
  must(cudaLibraryLoadData(&library, problem.module->ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  std::vector<void*> buffers;
  for (const Allocation& array : problem.buffers()) {
    must(cudaMalloc(&buffers.emplace_back(), array.storage.size()));
    must(cudaMemcpy(buffers.back(), array.storage.data(), array.storage.size(), cudaMemcpyHostToDevice));
  }
  for (Launch launch : problem.device.launches()) {
    for (size_t i = 0; i < buffers.size(); ++i)
      std::memcpy(&launch.arguments[problem.pointers[i]], &buffers[i], sizeof(Word));
    std::vector<void*> arguments;
    arguments.reserve(launch.program->parameters.size());
    for (const Parameter& parameter : launch.program->parameters)
      arguments.push_back(&launch.arguments[parameter.offset]);
    cudaKernel_t kernel = nullptr;
    must(cudaLibraryGetKernel(&kernel, library, launch.program->mangled_name.c_str()));
    const auto shape = [](const Dimensions& of) { return dim3(of.sides[0], of.sides[1], of.sides[2]); };
    must(cudaLaunchKernel(static_cast<const void*>(kernel), shape(launch.grid), shape(launch.block),
                          arguments.data(), launch.dynamic_shared_bytes, nullptr));
  }
  Arrays arrays;
  for (size_t i = 0; i < buffers.size(); ++i) {
    std::vector<uint8_t>& bytes = arrays.emplace_back(problem.buffers()[i].storage.size());
    must(cudaMemcpy(bytes.data(), buffers[i], bytes.size(), cudaMemcpyDeviceToHost));
    must(cudaFree(buffers[i]));
  }
  must(cudaLibraryUnload(library));
  return arrays;
}

ZbufferInput crowded_input() {
  ZbufferInput input{.pixels = 501, .block_threads = 256};
  Random random(1);
  for (int i = 0; i < 20'001; ++i) {
    input.fragments.push_back({static_cast<int32_t>(random.below(500)),
                               static_cast<float>(1 + random.below(300)) / 4,
                               static_cast<Rgb>(random.bits() & 0xFFFFFF)});
  }
  return input;
}

/// The largest difference, as a share of the value or of 1.
template <class Number>
double largest_error(const std::vector<uint8_t>& found, const std::vector<uint8_t>& expected) {
  double largest = 0;
  for (size_t at = 0; at + sizeof(Number) <= found.size(); at += sizeof(Number)) {
    const double a = as<Number>(read_bytes(&found[at], sizeof(Number))),
                 b = as<Number>(read_bytes(&expected[at], sizeof(Number)));
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    const double error = std::fabs(a - b) / std::fmax(std::fabs(b), 1);
    largest = std::isnan(error) ? INFINITY : std::fmax(largest, error);
  }
  return largest;
}

class OnTheGpu : public OnTheCorpus {
 protected:
  void SetUp() override {
    if (const std::string problem = query_gpu().problem; !problem.empty()) GTEST_SKIP() << problem;
    OnTheCorpus::SetUp();
  }
};
// A kernel that hangs or faults would spoil this process's context. The renderer's tests run those.
ON_THE_CORPUS(OnTheGpu, sample.verdict == "right" || sample.verdict == "wrong" || sample.verdict == "race");

TEST_P(OnTheGpu, AKernelThatIsCalledRightGivesTheMachinesResult) {
  const ModulePtr module = module_of(sample().text);
  TaskProblem problem =
      sample().has_task() ? zbuffer_problem(module, crowded_input()) : launch_of(sample().request(), module);
  Arrays found;
  ASSERT_NO_THROW(found = run_on_the_gpu(problem));
  if (sample().has_task()) {
    for (size_t i = 0; i < found.size(); ++i) problem.buffers()[i].storage = found[i];
    const std::optional<Mistake> mistake = problem.judge(problem.device);
    RecordProperty("went_wrong", mistake ? "yes" : "no");
    EXPECT_TRUE(!mistake || sample().verdict != "right") << mistake.value_or(Mistake()).text;
    return;
  }
  if (sample().verdict != "right" || sample().bytes == "varies") return;
  const Arrays expected = run_in_warps(problem);
  for (size_t i = 0; i < found.size(); ++i) {
    if (sample().bytes == "exact") {
      const size_t at = std::ranges::mismatch(found[i], expected[i]).in1 - found[i].begin();
      EXPECT_EQ(at, found[i].size()) << problem.buffers()[i].name << " differs at this byte";
    } else {
      const bool is_double = sample().bytes == "approximate-double";
      const double error = is_double ? largest_error<double>(found[i], expected[i])
                                     : largest_error<float>(found[i], expected[i]);
      RecordProperty("error", testing::PrintToString(error));
      EXPECT_LE(error, is_double ? 1e-14 : 1e-5) << problem.buffers()[i].name;
    }
  }
}

}  // namespace
}  // namespace pixelrace::emu

#endif
