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

Outcome run_guarded(const std::function<Problem(const ModulePtr&)>& problem_for, const Module& plain,
                    Stop at_first = Stop::kNone) {
  const std::vector<Array> arrays = problem_for(std::make_shared<Module>(plain)).arrays;
  const auto read_only = static_cast<size_t>(std::ranges::count(arrays, true, &Array::is_read_only));
  const auto module = std::make_shared<Module>(load_module(with_guards(plain.ptx, read_only, arrays.size())));
  Problem problem = problem_for(module);
  std::vector<Word> table{problem.add({"stop", {static_cast<uint8_t>(at_first), 0, 0, 0}})};
  for (size_t i = 0; i < arrays.size(); ++i) {
    const Word start = far_address(module->variables.size() + i);
    table.insert(table.end(), {start, start + arrays[i].bytes.size()});
  }
  std::vector<uint8_t>& bytes = std::ranges::find(module->variables, kGuardTable, &Variable::name)->initial;
  bytes.resize(table.size() * sizeof(Word));
  std::memcpy(bytes.data(), table.data(), bytes.size());
  Arrays left = run_in_warps(problem);
  const auto stop = static_cast<Stop>(left.back()[0]);
  left.pop_back();
  return {std::move(left), stop};
}

class Guards : public NeedsCompiler {
 protected:
  Stop stop_of(const std::string& lines, Stop at_first = Stop::kNone) {
    const zbuffer::Input input{.fragments = {{0, 1, {}}, {1, 2, {}}}, .pixels = 2};
    const ModulePtr module = module_of(
        "__device__ int table[2];\n__constant__ int fixed[2] = {1, 2};\n"
        "__device__ __noinline__ void put(int* at) { *at = 1; }\n"
        "__global__ void draw(Frame f) {\n  __shared__ volatile int tile[2];\n  int own[2] = {};\n"
        "  int i = threadIdx.x, two = f.n;\n  if (i > 0) return;\n" +
        lines + "\n}");
    return run_guarded([&](const ModulePtr& some) { return zbuffer::problem_of(some, input); }, *module,
                       at_first)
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
  const auto problem_for = [&](const ModulePtr& module) {
    return problem_of(module, sample().text, sample().launch());
  };
  const ModulePtr module = module_of(sample().text);
  const Outcome guarded = run_guarded(problem_for, *module);
  EXPECT_EQ(guarded.stop, Stop::kNone);
  EXPECT_TRUE(guarded.arrays == run_in_warps(problem_for(module)));
}

}  // namespace
}  // namespace pixelrace::emu
