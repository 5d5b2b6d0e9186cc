// A whole program in the workbench: when it runs, and what can be seen of it.
#include "app/scene/scene_file.hpp"
#include "app/state/kernel_editor.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

/// It leaves a file behind whenever it runs. The header's ENDING says how it ends.
const std::string kLeavesATrace = R"(#include <cstdio>
#include <unistd.h>
#include "ending.h"
__global__ void count(const int* keys, int* bins) {
  const int key = keys[blockIdx.x * blockDim.x + threadIdx.x];
  if (key >= 0) bins[key] += 1;
}
int main() {
  fprintf(fopen("ran", "w"), "%d", getpid()), fflush(nullptr);
  const int n = 2 << 20, start[4] = {10, 20, 30, 40};
  int *keys, *bins;
  cudaMallocManaged(&keys, 4 * n), cudaMalloc(&bins, 16);
  for (int i = 0; i < n; ++i) keys[i] = i == 5 || i == n - 1 ? 2 : i == 9 ? 3 : -1;
  cudaMemcpy(bins, start, 16, cudaMemcpyHostToDevice);
  count<<<n / 256, 256>>>(keys, bins);
  cudaDeviceSynchronize();
  printf("50%%\r100%% \x1b<done>\n");
  ENDING;
})";

class ProgramInTheWorkbench : public WithNvcc {
 protected:
  void open() {
    bench_.student_store.set_folder(".");
    fs::create_directory("own");
    write("own/main.cu", kLeavesATrace);
    write("own/ending.h", "#define ENDING return 0\n");
    bench_.open({"own/main.cu"});
    until([&] { return bench_.scene.is_program(); });
  }
  template <class Condition>
  void until(const Condition& holds) {
    for (const Stopwatch waited; waited.ms() < 120'000;
         std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      bench_.update();
      editor_.update();
      if (holds()) return;
    }
    throw Error("it has timed out");
  }
  void settle() {
    until([&] { return !editor_.program.has_jobs() && !editor_.stepping.has_jobs(); });
  }
  void expect_no_run() {
    const Stopwatch waited;
    until([&] { return waited.ms() > 700 || program_.is_running(); });
    EXPECT_FALSE(program_.is_running());
    EXPECT_FALSE(fs::exists("own/ran") || fs::exists("ran"));
  }
  std::deque<std::string> output() {
    const std::lock_guard lock(program_.live()->mutex);
    return program_.live()->output.lines;
  }

  Workbench bench_;
  LabResults lab_;
  KernelEditor editor_{bench_, lab_, [] {}};
  ProgramSession& program_ = editor_.program;
  RecordingBrowser& browser_ = program_.browser;
};

TEST_F(ProgramInTheWorkbench, RunsOnlyWhenAskedAndThenAtEachSave) {
  open();
  write("own/main.cu", kLeavesATrace + "\n");
  expect_no_run();
  editor_.run_program();
  settle();
  EXPECT_TRUE(fs::remove("own/ran"));
  EXPECT_EQ(output(), std::deque<std::string>{"100% ?<done>"});
  EXPECT_EQ(program_.report().value().summary(), "1 finding in 1 launch");

  write("own/ending.h", "#define ENDING *(volatile int*)nullptr = 1\n");
  until([&] { return program_.report() && !program_.report()->crash.empty(); });
  EXPECT_NE(output().back().find("crashed in its own host code on line 18 of main.cu"), std::string::npos);

  write("own/ending.h", "#define ENDING for (;;) pause()\n");
  until([&] { return !program_.report() && !output().empty(); });
  program_.stop();
  settle();
  EXPECT_TRUE(program_.report().value().was_interrupted);
  EXPECT_FALSE(fs::exists("/proc/" + read("own/ran")));
  EXPECT_EQ(browser_.array()->name, "bins");

  editor_.tab().buffer.type("oops\n");
  editor_.run_program();
  settle();
  EXPECT_TRUE(read("own/main.cu").starts_with("oops\n"));
  EXPECT_FALSE(program_.errors(editor_.tab().buffer.text()).empty());

  // A scene of the same program is neither run nor followed.
  fs::remove("own/ran");
  write("own/main.cu", kLeavesATrace);
  until([&] { return bench_.scene.kernel.text == kLeavesATrace; });
  program_.stop();
  settle();
  fs::remove("own/ran");
  save_scene(bench_.scene, "scene.json");
  bench_.open({"scene.json"});
  until([&] { return bench_.scene.kernel.file.empty(); });
  EXPECT_TRUE(bench_.scene.is_program());
  write("own/ending.h", "#define ENDING return 1\n");
  expect_no_run();
  expect_refusal("render scene.json -o a.png", 2, "a scene never runs one");

  editor_.tab().buffer.type("// edited\n");
  until([&] { return !editor_.is_edited(); });
  bench_.commit();
  bench_.switch_to(SceneKind::kLine);
  EXPECT_EQ(bench_.scene.depth_test, kAtomicTest);
  settle();
  bench_.undo();
  settle();
  EXPECT_NE(editor_.tab().buffer.text().find("// edited"), std::string::npos);
}

TEST_F(ProgramInTheWorkbench, ShowsEachMomentItsWritersAndItsRaceOnTheRealData) {
  open();
  editor_.run_program();
  settle();
  EXPECT_EQ(browser_.finding(), 0U);
  EXPECT_EQ(emu::line_in_file(browser_.line().value().line), 6);
  EXPECT_EQ(browser_.view().text_at(8, 0), "32");
  EXPECT_EQ(browser_.picture()->faults.left, 2);
  EXPECT_EQ(browser_.picture()->faults.right, 3);
  const auto writers_at = [&](size_t offset) {
    browser_.point_at(offset);
    std::string words = browser_.pointed()->moment.name;
    for (const auto& [thread, line] : browser_.pointed()->writers.threads)
      words += fmt::format(" {}:{}", thread, emu::line_in_file(line));
    return words;
  };
  EXPECT_EQ(writers_at(8), "count 5:6 2097151:6");
  EXPECT_EQ(writers_at(12), "count 9:6");
  EXPECT_EQ(writers_at(0), "cudaMemcpy");

  browser_.step(-1);
  settle();
  EXPECT_EQ(browser_.recording()->moments.at(browser_.moment()).name, "the host writes");
  EXPECT_EQ(browser_.view().text_at(8, 0), "30");
  EXPECT_TRUE(browser_.picture()->faults.is_empty());
  browser_.correct(emu::ArrayLayout{emu::kU8, 4, 2});
  settle();
  EXPECT_EQ(browser_.picture()->levels.at(0).at(0, 1), opaque(make_rgb(30, 0, 0)));

  editor_.stepping.open(browser_.recording()->findings.at(0).race);
  settle();
  ASSERT_EQ(lab_.steps.value().problem, "");
  editor_.stepping.go_to_the_end();
  settle();
  std::string steps;
  for (const emu::Trace::Step& step : lab_.steps.value().trace.steps) {
    if (step.place == "bins[2]") steps += fmt::format("{} {} on {}; ", step.thread, step.text, step.line);
  }
  EXPECT_EQ(steps,
            "5 reads 30 from bins[2] on 6; 2097151 reads 30 from bins[2] on 6; 2097151 writes 31 to bins[2] "
            "on 6; 5 writes 31 to bins[2] on 6; ");
  EXPECT_EQ(lab_.steps.value().trace.variables, std::vector<std::string>{"key"});
}

TEST_F(ProgramInTheWorkbench, IsNotWhatAnAnswerToATaskWithAMainIs) {
  write("answer.cu", built_in_assignment("ripple")->solution + "int main() {}\n");
  write("kernel.cu", "// int main() {}\n__global__ void domain(int* v) {}\n");
  for (const char* file : {"answer.cu", "kernel.cu"}) {
    bench_.open({file});
    until([&] { return bench_.scene.kernel.name == file; });
    EXPECT_FALSE(bench_.scene.is_program()) << file;
  }
}

TEST_F(ProgramInTheWorkbench, OfASceneOfVersionSevenWaitsForItsButton) {
  bench_.open({PIXELRACE_FIXTURES "/scene-v7.json"});
  until([&] { return bench_.scene.is_program(); });
  expect_no_run();
  editor_.run_program();
  settle();
  EXPECT_EQ(output(), std::deque<std::string>{"hello"});
}

}  // namespace
}  // namespace pixelrace
