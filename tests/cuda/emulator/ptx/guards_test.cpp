// The machine runs the guarded PTX here. It would throw wherever a GPU faults.
#include "cuda/emulator/ptx/guards.hpp"

#include <algorithm>
#include <cstring>

#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

struct Outcome {
  Arrays arrays;
  Stop stop;
};

Outcome run_guarded(const std::function<TaskProblem(const ModulePtr&)>& problem_for, const Module& plain,
                    Stop at_first = Stop::kNone) {
  TaskProblem unguarded = problem_for(std::make_shared<Module>(plain));
  const std::span buffers = unguarded.buffers();
  const auto read_only = static_cast<size_t>(std::ranges::count(buffers, true, &Allocation::is_read_only));
  TaskProblem problem =
      problem_for(std::make_shared<Module>(load_module(with_guards(plain.ptx, read_only, buffers.size()))));
  std::vector<uint8_t> table;
  append_aligned(table, problem.device.allocate({"stop", {static_cast<uint8_t>(at_first), 0, 0, 0}}));
  for (size_t i = 0; i < buffers.size(); ++i) {
    const Word start = far_address(problem.module->variables.size() + i);
    append_aligned(table, start);
    append_aligned(table, start + buffers[i].storage.size());
  }
  std::ranges::find(problem.device.allocations(), kGuardTable, &Allocation::name)->storage = table;
  Arrays left = run_in_warps(problem);
  const auto stop = static_cast<Stop>(left.back()[0]);
  left.pop_back();
  return {std::move(left), stop};
}

class Guards : public NeedsCompiler {
 protected:
  Stop stop_of(const std::string& lines, Stop at_first = Stop::kNone) {
    const ZbufferInput input{.fragments = {{0, 1, {}}, {1, 2, {}}}, .pixels = 2};
    const ModulePtr module = module_of(
        "__device__ int table[2];\n__constant__ int fixed[2] = {1, 2};\n"
        "__device__ __noinline__ void put(int* at) { *at = 1; }\n"
        "__global__ void draw(Frame f) {\n  __shared__ volatile int tile[2];\n  int own[2] = {};\n"
        "  int i = threadIdx.x, two = f.n;\n  if (i > 0) return;\n" +
        lines + "\n}");
    return run_guarded([&](const ModulePtr& some) { return zbuffer_problem(some, input); }, *module, at_first)
        .stop;
  }
};

TEST_F(Guards, AllowTheLastElementAndStopAtTheNext) {
  for (const std::string access :
       {"f.depth[AT] = 1;", "*f.lock = f.pixel[AT];", "atomicAdd(&table[AT], 1);", "*f.lock = fixed[AT];",
        "tile[AT] = 1;", "put(&own[*f.lock]), own[AT] = 2, put(own);", "put(f.lock + AT);",
        "*(*f.lock ? tile : (volatile int*)&f.lock[AT]) = 1;"}) {
    const auto at = [&](const char* index) {
      return std::string(access).replace(access.find("AT"), 2, index);
    };
    EXPECT_EQ(stop_of(at("two - 1")), Stop::kNone) << access;
    EXPECT_EQ(stop_of(at("two")), Stop::kAccess) << access;
    EXPECT_EQ(stop_of(at("-two")), Stop::kAccess) << access;
  }
}

TEST_F(Guards, StopWhateverElseWouldFault) {
  EXPECT_EQ(stop_of("((int*)f.pixel)[0] = 1;"), Stop::kAccess);
  EXPECT_EQ(stop_of("*(int*)((char*)f.cell + two) = 1;"), Stop::kAccess);
  EXPECT_EQ(stop_of("assert(two == 3);"), Stop::kTrap);
  EXPECT_EQ(stop_of("assert(two == 2);"), Stop::kNone);
  EXPECT_EQ(stop_of("if (two == 2) __trap();"), Stop::kTrap);
  EXPECT_EQ(stop_of("__syncwarp(two);"), Stop::kLanes);
}

TEST_F(Guards, EndALoopOnceToldTo) {
  EXPECT_EQ(stop_of("while (atomicAdd(f.lock, 0) == 0) {}", Stop::kTime), Stop::kTime);
}

using Guarded = OnTheCorpus;
// The task has no dynamic shared memory, so the guards allow none.
ON_THE_CORPUS(Guarded, sample.bytes == "exact" && !sample.flags.contains("--shared"));

TEST_P(Guarded, GivesTheSameBytes) {
  const auto problem_for = [&](const ModulePtr& module) { return launch_of(sample().request(), module); };
  const ModulePtr module = module_of(sample().text);
  const Outcome guarded = run_guarded(problem_for, *module);
  EXPECT_EQ(guarded.stop, Stop::kNone);
  EXPECT_TRUE(guarded.arrays == run_in_warps(problem_for(module)));
}

}  // namespace
}  // namespace pixelrace::emu
