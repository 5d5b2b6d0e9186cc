// The built-in tasks and levels: what must pass does, and what must not does not.
#include "app/state/checking/grading.hpp"
#include "render/frame/engine.hpp"
#include "render/scene/edits.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using emu::Verdict;

class Tasks : public WithACompiler {
 protected:
  static const Level& level(const std::string& name) {
    const std::vector<Level>& levels = built_in_course().levels;
    return levels.at(std::ranges::find(levels, name, &Level::name) - levels.begin());
  }
  GradedCheck graded(const Level& of, const std::string& text) {
    Scene scene = of.scene;
    scene.kernel.text = text;
    return grade(scene, &of, progress_);
  }
  bool breaks(const std::string& name, const std::string& moves) {
    Scene scene = level(name).scene;
    scene.lab.stepping.moves = moves;
    return meets_target(level(name), step_through(scene, progress_, true));
  }

  struct Slip {
    const char *right, *wrong;
    Verdict verdict = Verdict::kWrong;
  };
  void expect_caught(const std::string& name, const std::vector<Slip>& slips) {
    for (const auto& [right, wrong, verdict] : slips) {
      const emu::Report report =
          graded(level(name), with_replaced(level(name).solution, right, wrong)).report;
      EXPECT_STREQ(name_of(report.verdict), name_of(verdict)) << right << " -> " << wrong << "\n"
                                                              << report.summary;
    }
  }

  Progress progress_;
};

TEST_F(Tasks, EachSolutionIsRightAndEachStarterIsNot) {
  for (const char* name : kTaskNames) {
    const Level task = course_of(*built_in_assignment(name)).levels[0];
    EXPECT_FALSE(task.brief.empty() || task.hints.empty()) << name;
    EXPECT_TRUE(graded(task, task.solution).passes()) << name;
    EXPECT_EQ(graded(task, task.starter).report.verdict, Verdict::kWrong) << name;
  }
}

TEST_F(Tasks, EachLevelIsPassedByItsSolutionAndNotByItsStarter) {
  for (const Level& each : built_in_course().levels) {
    if (each.kind == Level::Kind::kBreak) continue;
    EXPECT_TRUE(graded(each, each.solution).passes()) << each.name;
    EXPECT_EQ(graded(each, each.starter).report.verdict,
              each.name == "halo" || each.name == "unwritten" ? Verdict::kFault : Verdict::kWrong)
        << each.name;
  }
}

TEST_F(Tasks, AnEarlierLevelsAnswerIsRightButMissesTheGoal) {
  for (const auto& [later, earlier, cost] : {std::tuple("shared-bins", "atomic-add", "global atomics"),
                                             std::tuple("halo", "in-place", "memory transactions"),
                                             std::tuple("tree", "second-launch", "global atomics"),
                                             std::tuple("shuffles", "tree", "shared transactions")}) {
    const GradedCheck found = graded(level(later), level(earlier).solution);
    EXPECT_EQ(found.report.verdict, Verdict::kRight) << later;
    EXPECT_NE(found.missed_goal.find(cost), std::string::npos) << later << ": " << found.missed_goal;
  }
}

TEST_F(Tasks, ALevelToBreakTakesMovesOfOptimisedCodeToo) {
  EXPECT_TRUE(breaks("lost-update", "0x3,1x3,0,1,2x3,3x3"));
  EXPECT_FALSE(breaks("lost-update", "0x3,1x3,2x3,3x3")) << "that is wrong, but ends at 1";
  EXPECT_TRUE(breaks("across-blocks", "2x2,3x2,2x4"));
  EXPECT_TRUE(breaks("late-colour", "3x4,0x6"));
  for (const char* name : {"lost-update", "across-blocks", "late-colour"})
    EXPECT_FALSE(breaks(name, "")) << name;
}

TEST_F(Tasks, AWitnessShowsTheThreadsThatRace) {
  const Level& bins = level("shared-bins");
  const emu::Report report =
      graded(bins, with_replaced(bins.solution, "1);\n  __syncthreads();", "1);")).report;
  EXPECT_EQ(report.witness.value_or(emu::Trace()).witness.threads, (std::vector<uint32_t>{1, 32}))
      << report.message();
}

TEST_F(Tasks, NamesTheCauseOfABeginnersSlip) {
  const auto report = [&](const char* name, const char* right, const char* wrong) {
    return graded(level(name), with_replaced(level(name).solution, right, wrong)).report;
  };
  for (const auto& [name, right, wrong, words] : std::vector<std::array<const char*, 4>>{
           {"shared-bins", "int me", "if (i >= t.n) return; int me",
            "Thread 2 ends without reaching the barrier on line 7"},
           {"shuffles", "v +=", "if (threadIdx.x % 32 < h) v +=", "reads a lane that takes no part"},
           {"in-place", "void finish", "void copy", "looks for blur and finish"},
           {"indices", "blockIdx.x", "blockIdx", "write .x or .y"}}) {
    const std::string summary = report(name, right, wrong).reason();
    EXPECT_NE(summary.find(words), summary.npos) << summary;
  }
  EXPECT_EQ(report("ripple", "cosf(6.2831853f", "cos(6.0").message().find("__cudart"), std::string::npos);
  // A GPU goes on without the threads that have ended, so this is right, with a warning.
  const emu::Report lucky = report("tree", "part[me] += part[me + h];\n    __syncthreads();",
                                   "{ part[me] += part[me + h]; __syncthreads(); }");
  EXPECT_EQ(lucky.verdict, Verdict::kRight);
  EXPECT_EQ(lucky.remarks.at(0).line, 8);
}

TEST_F(Tasks, CatchesSlipsInTheLine) {
  expect_caught("gaps", {{"x >= t.width ||", "x > t.width ||", Verdict::kFault},
                         {" || y >= t.height", "", Verdict::kFault},
                         {"y * t.width + x", "x * t.height + y"},
                         {"blockIdx.y * blockDim.y", "blockIdx.y * blockDim.x"},
                         {"blockIdx.x * blockDim.x", "blockIdx.x * 16"},
                         {"floor(column + 0.5)", "floor(column)"},
                         {"fabs(dy) > fabs(dx)", "dy > dx"},
                         {"if (dx == 0 && dy == 0) return true;", ""}});
}

TEST_F(Tasks, CatchesSlipsInTheRipple) {
  expect_caught("ripple", {{"- t.speed", "+ t.speed"},
                           {"t.speed * t.time", "t.time"},
                           {"6.2831853f", "3.1415927f"},
                           {"float dx", "int dx"},
                           {"t.cy", "t.cx"},
                           {"(wave + 1) * 127", "wave * 255"},
                           {"if (x >= t.width || y >= t.height) return;", "", Verdict::kFault}});
}

TEST_F(Tasks, CatchesSlipsInTheHistogram) {
  expect_caught("shared-bins", {{"if (me < 64) mine[me] = 0;", "", Verdict::kFault},
                                {"= 0;\n  __syncthreads();", "= 0;"},
                                {"1);\n  __syncthreads();", "1);"},
                                {"atomicAdd(&mine[t.values[i]], 1)", "++mine[t.values[i]]"},
                                {"atomicAdd(&t.bins[me], mine[me])", "t.bins[me] += mine[me]"},
                                {"int me", "if (i >= t.n) return;\nint me"},
                                {"if (i < t.n) ", "", Verdict::kFault}});
}

TEST_F(Tasks, CatchesSlipsInTheBlur) {
  expect_caught("halo",
                {{"__syncthreads();", ""},
                 {"__syncthreads();", "__syncwarp();"},
                 {"r < 18", "r < 17", Verdict::kFault},
                 {"left + c - 1", "left + c"},
                 {"t.spare[y * t.width + x] =", "t.spare[y * t.width + x] = t.image[y * t.width + x] ="},
                 {"for (int r", "if (left + tx >= t.width) return;\nfor (int r", Verdict::kFault},
                 {"x = min(max(x, 0), t.width - 1);", "", Verdict::kFault}});
}

TEST_F(Tasks, CatchesSlipsInTheReduction) {
  expect_caught("tree", {{"h];\n    __syncthreads();", "h];"},
                         {"h];\n    __syncthreads();", "h];\nif (h > 32) __syncthreads();"},
                         {"0;\n  __syncthreads();", "0;"},
                         {"h > 0", "h > 1"},
                         {"blockDim.x / 2", "128", Verdict::kFault},
                         {"atomicAdd(t.total, part[0])", "*t.total += part[0]"},
                         {"i < t.n ? t.values[i] : 0", "t.values[i]", Verdict::kFault}});
}

TEST_F(Tasks, CatchesSlipsInTheZBuffer) {
  expect_caught("one-word", {{"atomicMin(&f.cell[p], mine)", "f.cell[p] = min(f.cell[p], mine)"},
                             {"atomicMin", "atomicExch"},
                             {"(Cell)__float_as_uint(z)", "(Cell)z"},
                             {" || f.cell[p] == ~0ULL", ""}});
}

TEST_F(Tasks, CountsWhatAKernelCosts) {
  const emu::Cost
      plain = graded(level("atomic-add"), level("atomic-add").solution).report.cost.value_or(emu::Cost()),
      shared = graded(level("shared-bins"), level("shared-bins").solution).report.cost.value_or(emu::Cost());
  constexpr uint64_t kValues = 20'000, kBlocks = (kValues + 255) / 256;
  EXPECT_EQ(plain.atomics, kValues);
  EXPECT_EQ(shared.shared_atomics, kValues);
  EXPECT_EQ(shared.atomics, 64 * kBlocks);
  EXPECT_EQ(shared.transactions, (kValues + 64 * kBlocks) * sizeof(int) / 32);
  // In the tree's last five rounds and its last line, the first warp of each block splits.
  EXPECT_EQ(
      graded(level("tree"), level("tree").solution).report.cost.value_or(emu::Cost()).divergent_branches,
      6 * kBlocks);
}

TEST_F(Tasks, OnTheGpuEachSolutionMatchesItsReference) {
  Engine engine(BackendChoice::kAuto);
  if (engine.abilities().simulates_races) GTEST_SKIP() << engine.why_no_gpu();
  std::vector<Assignment> all(built_in_course().levels.begin(), built_in_course().levels.end());
  for (const char* name : kTaskNames) all.push_back(*built_in_assignment(name));
  for (const Assignment& each : all) {
    const Task& task = *each.task;
    const emu::ModulePtr module =
        task.compile({.text = each.solution}, emu::Build::kOptimised, progress_).module;
    for (const Task::Workload purpose : {Task::Workload::kCounted, Task::Workload::kTimed}) {
      TaskProblem problem = task.workload(purpose, module, progress_).value();
      if (!problem.judge) problem = task.problem({{}, module, {}, progress_}, {.setup = problem.input});
      ProblemRunner runner(engine.renderer().backend());
      runner.upload(problem);
      EXPECT_GT(runner.run(problem).ms, 0) << each.name;
      runner.download(problem);
      EXPECT_EQ(problem.judge(problem.device).value_or(emu::Mistake()).text, "") << each.name;
    }
  }
}

}  // namespace
}  // namespace pixelrace
