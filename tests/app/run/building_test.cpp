// How `run` builds programs: from sources, through the cache, and by the user's own commands.
#include <fmt/format.h>

#include "app/run/toolkit.hpp"
#include "cuda/emulator/compiler/nvcc_flags.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

const std::string kCounter = R"(#include <cstdio>
#include "step.h"
__global__ void count(int* total) { *total += STEP; }
int counted(int threads) {
  int *total, result = 0;
  cudaMalloc(&total, 4);
  cudaMemset(total, 0, 4);
  count<<<1, threads>>>(total);
  cudaMemcpy(&result, total, 4, cudaMemcpyDeviceToHost);
  return result;
}
)";
const std::string kMainOfCounter = R"(#include <stdio.h>
#include <stdlib.h>
int counted(int threads);
int main(int, char** words) { printf("%d\n", counted(atoi(words[1]))); }
)";

class Building : public WithNvcc {
 protected:
  void SetUp() override {
    WithNvcc::SetUp();
    fs::create_directory("my héaders");
    write("my héaders/step.h", "#define STEP (BASE + 1)\n");
    write("count.cu", kCounter);
    write("main.cpp", kMainOfCounter);
  }

  static bool has(const std::string& text, const std::string& words) {
    return text.find(words) != std::string::npos;
  }
};

TEST_F(Building, CompilesAgainOnlyWhenAFileHasChanged) {
  write("nvcc", fmt::format("#!/bin/sh\necho >>calls\nexec '{}' \"$@\"\n", find_nvcc().value().string()));
  fs::permissions("nvcc", fs::perms::owner_all);
  const auto output = [] {
    return run_checked("main.cpp count.cu -I 'my héaders' -DBASE=4 -arch=sm_35 -O3 -o stray -- 1",
                       "PIXELRACE_NVCC=./nvcc")
        .out;
  };
  EXPECT_EQ(output(), "5\n");
  write("count.cu", kCounter);
  EXPECT_EQ(output(), "5\n");
  EXPECT_EQ(read("calls"), "\n");
  write("my héaders/step.h", "#define STEP (BASE + 2)\n");
  EXPECT_EQ(output(), "6\n");
  EXPECT_EQ(read("calls"), "\n\n");
  write("step.h", "#define STEP 9\n");
  EXPECT_EQ(output(), "9\n") << "the header beside the source comes first";
  EXPECT_FALSE(fs::exists("stray"));
  EXPECT_GT(Json::parse(succeed("cache --json"))["bytes"], 0);
  EXPECT_EQ(Json::parse(succeed("cache --clear --json"))["bytes"], 0);
}

TEST_F(Building, TakesAMakefileAsItIsAndAddsUpItsProcesses) {
  write("Makefile", fmt::format(R"(test: counter
	./counter 1 && ./counter 2 && ./counter 3
counter: main.cpp count.o
	echo '"-lcudart_static" -ldl -lrt -lpthread' >libraries
	g++ -O2 $^ -o $@ @libraries
count.o: count.cu
	'{}' -c $< -I 'my héaders' -DBASE=0 -gencode arch=compute_50,code=sm_50 -gencode=arch=compute_90,code=sm_90 -lineinfo
)",
                                find_nvcc().value().string()));
  const Checked checked = run_checked("-- make -s test");
  EXPECT_EQ(checked.status, 3) << checked.err;
  EXPECT_EQ(checked.out, "1\n1\n1\n") << "a warp loses all its additions but one";
  EXPECT_EQ(checked.findings["launches"], 3);
  ASSERT_EQ(checked.findings["findings"].size(), 1U);
  EXPECT_EQ(checked.findings["findings"][0]["count"], 2);
  EXPECT_EQ(checked.findings["findings"][0]["places"][0]["file"], "count.cu");
}

TEST_F(Building, TakesCMakeAndCTest) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 61 86)
project(counter CXX CUDA)
add_executable(counter main.cpp count.cu)
set_target_properties(counter PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_include_directories(counter PRIVATE "my héaders")
target_compile_definitions(counter PRIVATE BASE=0)
enable_testing()
add_test(two counter 2)
)");
  const Checked checked = run_checked(
      "-- sh -c 'cmake -B b -DCMAKE_BUILD_TYPE=Release && cmake --build b && ctest --test-dir b'");
  EXPECT_TRUE(has(checked.out, "100% tests passed")) << checked.out << checked.err;
  EXPECT_EQ(checked.findings["verdict"], "race");
  EXPECT_TRUE(has(checked.err, "total[0] on line 3 of count.cu")) << checked.err;
}

TEST_F(Building, ShowsTheCompilersErrorsAsTheyAre) {
  const Checked checked = run_checked("main.cpp count.cu -I 'my héaders'");
  EXPECT_EQ(checked.status, 1);
  EXPECT_TRUE(has(checked.err, "count.cu(3): error: identifier \"BASE\" is undefined")) << checked.err;
  EXPECT_EQ(checked.findings["verdict"], "error");
}

TEST_F(Building, TellsTheOwnerOfAProgramThatWasBuiltElsewhere) {
  const std::string nvcc = find_nvcc().value();
  const std::string libraries = fmt::format(" -L '{}/../lib'", fs::path(nvcc).parent_path().string());
  ASSERT_EQ(run("main.cpp count.cu -I 'my héaders' -DBASE=0 -c", nvcc).status, 0);
  ASSERT_EQ(run("main.o count.o -o static" + libraries, nvcc).status, 0);
  for (const auto& [command, words] : {std::pair("./static 1", "linked statically"),
                                       std::pair("sh -c 'nvcc main.o count.o -o shared && ./shared 1'",
                                                 "not compiled under pixelrace run")}) {
    const Checked checked = run_checked(std::string("-- ") + command);
    EXPECT_EQ(checked.status, 1);
    EXPECT_EQ(checked.out, "");
    EXPECT_TRUE(has(checked.err, words) && has(checked.err, "make clean")) << checked.err;
  }
}

TEST_F(Building, SaysWhichCompilerItHasOrHowToGetOne) {
  EXPECT_TRUE(has(succeed("doctor"), find_nvcc().value()));
  const Checked checked = run_checked("count.cu", "PIXELRACE_NVCC=missing");
  EXPECT_EQ(checked.status, 1);
  EXPECT_TRUE(has(checked.err, "pip install") && has(checked.err, "nvidia-cuda-nvcc==")) << checked.err;
}

TEST(NvccFlags, KeepTheOldestArchitectureThatCanBeHad) {
  const auto architecture_for = [](std::vector<std::string> flags) {
    flags = emu::for_the_emulator(flags);
    EXPECT_TRUE(flags[0].starts_with("-gencode=arch=compute_")) << "the user's own are gone";
    return flags[0].substr(flags[0].size() - 2);
  };
  EXPECT_EQ(architecture_for({}), "75");
  EXPECT_EQ(architecture_for({"-arch", "sm_35", "-code=sm_35"}), "75");
  EXPECT_EQ(architecture_for({"--gpu-architecture=sm_87"}), "86");
  EXPECT_EQ(architecture_for({"-arch=sm_120a"}), "90");
  EXPECT_EQ(architecture_for({"-arch=native"}), "80");
  EXPECT_EQ(architecture_for({"-gencode", "arch=compute_90,code=sm_90",
                              "--generate-code=arch=compute_80,code=[compute_80,sm_80]"}),
            "80");
  EXPECT_EQ(emu::for_the_emulator({"-Xcompiler", "-g"}).at(1), "-g") << "that one is the host compiler's";
}

}  // namespace
}  // namespace pixelrace
