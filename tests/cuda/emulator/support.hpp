#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "cuda/kernels/depth/sources.hpp"
#include "render/tasks/zbuffer.hpp"

namespace pixelrace::emu {

class NeedsCompiler : public testing::Test {
 protected:
  void SetUp() override {
    if (!describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  }

  ModulePtr module_of(const std::string& text) {
    return compile(text, text.find("Frame") != std::string::npos ? kFrameDeclaration : "", progress_).module;
  }
  /// Every .npy file holds one double.
  Submission submission(const KernelRequest& request, const ModulePtr& module) {
    const auto read = [](const std::string& /*file*/) {
      return Allocation{.storage = std::vector<uint8_t>(8), .element = {kF64}};
    };
    return {request, module, read, progress_};
  }
  TaskProblem launch_of(const KernelRequest& request, const ModulePtr& module) {
    return free_launch_task()->problem(submission(request, module), {});
  }
  TaskProblem problem(const std::string& text, const char* grid, const char* block, const char* arguments,
                      const char* entry = "") {
    return launch_of({.text = text, .grid = grid, .block = block, .arguments = arguments, .entry = entry},
                     module_of(text));
  }

  Progress progress_;
};

using Arrays = std::vector<std::vector<uint8_t>>;

/// The problem's buffers after it has run a warp at a time, or one thread at a time.
Arrays run_in_warps(const TaskProblem& problem, uint64_t seed = 1, std::string* printed = nullptr);
Arrays run_by_threads(const TaskProblem& problem);

/// Expects a KernelError of this verdict and line, whose message holds `words`.
void expect_failure(const std::function<void()>& work, Verdict verdict, int line, const std::string& words);

/// A kernel of tests/corpus, and what its first lines say of it.
struct Sample {
  std::string name, text, verdict, bytes;
  std::map<std::string, std::string> flags;

  bool has_task() const { return flags.contains("--task"); }
  KernelRequest request() const;
};

const std::vector<Sample>& corpus();

class OnTheCorpus : public NeedsCompiler, public testing::WithParamInterface<size_t> {
 protected:
  static const Sample& sample() { return corpus()[GetParam()]; }
};

template <class Condition>
std::vector<size_t> samples_where(const Condition& holds) {
  std::vector<size_t> chosen;
  for (size_t i = 0; i < corpus().size(); ++i) {
    if (holds(corpus()[i])) chosen.push_back(i);
  }
  return chosen;
}

/// `condition` speaks of `sample`.
#define ON_THE_CORPUS(Suite, condition)                                                                      \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                                          \
                           testing::ValuesIn(samples_where([](const Sample& sample) { return condition; })), \
                           [](const auto& test) { return corpus()[test.param].name; })

}  // namespace pixelrace::emu
