#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "cuda/emulator/compiler/compiler.hpp"
#include "render/tasks/free_launch.hpp"
#include "render/tasks/zbuffer.hpp"

namespace pixelrace::emu {

class NeedsCompiler : public testing::Test {
 protected:
  void SetUp() override {
    if (!describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  }

  ModulePtr module_of(const std::string& text) {
    return compile(text, text.find("Frame") != std::string::npos ? zbuffer::kDeclarations : "", progress_)
        .module;
  }
  Problem problem(const std::string& text, Dimensions grid, Dimensions block, std::string_view arguments) {
    return problem_of(module_of(text), text, {"", grid, block, 0, parse_arguments(arguments, {})});
  }

  Progress progress_;
};

using Arrays = std::vector<std::vector<uint8_t>>;

/// The problem's arrays after it has run on the warp machine, or one thread at a time.
Arrays run_in_warps(const Problem& problem, uint64_t seed = 1, std::string* printed = nullptr);
Arrays run_by_threads(const Problem& problem);

/// Expects a KernelError of this verdict and line, whose message holds `words`.
void expect_failure(const std::function<void()>& work, Verdict verdict, int line, const std::string& words);

/// A kernel of tests/corpus, and what its first lines say of it.
struct Sample {
  std::string name, text, verdict, bytes;
  std::map<std::string, std::string> flags;

  bool has_task() const { return flags.contains("--task"); }
  FreeLaunch launch() const;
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
