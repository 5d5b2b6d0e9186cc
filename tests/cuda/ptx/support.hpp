#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "cuda/ptx/compiler/compiler.hpp"
#include "cuda/ptx/tasks/free_launch.hpp"
#include "cuda/ptx/tasks/zbuffer_check.hpp"

namespace pixelrace::ptx {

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

#define ON_THE_CORPUS(Suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Range<size_t>(0, corpus().size()), \
                           [](const auto& test) { return corpus()[test.param].name; })

}  // namespace pixelrace::ptx
