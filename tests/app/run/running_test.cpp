// What `run` does around the findings: the program's own streams and status, its ends, and the files that it
// writes.
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

/// Its first argument says how it ends. With a second, it has a race first.
const std::string kManyEnds = R"(#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void count(int* total, long rounds) { *total += 1; while (rounds-- > 0) atomicAdd(total + 1, 1); }
__global__ void query(int* v) { asm("suq.width.b32 %0, [%1];" : "=r"(*v) : "l"(v)); }
int main(int words, char** word) {
  int* v;
  cudaMalloc(&v, 8);
  cudaMemset(v, 0, 8);
  const auto is = [&](const char* name) { return strcmp(word[1], name) == 0; };
  count<<<1, words - 1>>>(v, 0);
  if (is("echo")) for (int letter; (letter = getchar()) != EOF;) putchar(letter);
  if (is("crash")) *(volatile int*)nullptr = 1;
  if (is("abort")) abort();
  cudaIpcMemHandle_t handle;
  printf("before ");
  if (is("share")) cudaIpcGetMemHandle(&handle, v);
  if (is("query")) query<<<1, 1>>>(v);
  if (is("endless")) { fclose(fopen("started", "w")); count<<<1, 2>>>(v, 1L << 60); }
  printf("after");
  return 7;
}
)";

class Running : public WithNvcc {
 protected:
  void SetUp() override {
    WithNvcc::SetUp();
    write("ends.cu", kManyEnds);
  }

  static void expect_words(const std::string& text, const std::string& words) {
    EXPECT_NE(text.find(words), std::string::npos) << text;
  }
};

TEST_F(Running, TellsEachWayToEndFromTheOthers) {
  const Checked echo = run_checked("ends.cu -- echo", "echo hello |");
  EXPECT_EQ(echo.out, "hello\nbefore after");
  EXPECT_EQ(echo.err, "pixelrace: no findings in 1 launch\n");
  EXPECT_EQ(echo.status, 7);
  EXPECT_EQ(echo.findings["verdict"], "right");

  const Checked crash = run_checked("ends.cu -- crash"), aborted = run_checked("ends.cu -- abort racing");
  EXPECT_EQ(crash.status, 139);
  EXPECT_EQ(crash.findings["verdict"], "inconclusive");
  expect_words(crash.err, "crashed in its own host code on line 13 of ends.cu: Segmentation fault");
  expect_words(aborted.err, "on line 14 of ends.cu: Aborted");
  EXPECT_EQ(aborted.status, 3);
  EXPECT_EQ(aborted.findings["status"], 134);

  const Checked call = run_checked("ends.cu -- share"), instruction = run_checked("ends.cu -- query");
  expect_words(call.err, "lacks cudaIpcGetMemHandle, which the program uses on line 17 of ends.cu");
  expect_words(instruction.err, "Line 5 of ends.cu: the machine lacks the instruction suq.width.b32");
  for (const Checked* lacking : {&call, &instruction}) {
    EXPECT_EQ(lacking->status, 1);
    EXPECT_EQ(lacking->out, "before ");
    EXPECT_EQ(lacking->findings["verdict"], "error");
  }
}

TEST_F(Running, KeepsTheFindingsOfALaunchThatIsInterrupted) {
  // A shell has its background jobs ignore Ctrl+C, so the one that sends it goes there.
  write("interrupt", "(until [ -e started ]; do sleep 0.1; done; sleep 1; kill -INT $$) & exec \"$@\"");
  const Checked checked = run_checked("ends.cu -- endless", "env --default-signal=INT sh interrupt");
  EXPECT_EQ(checked.status, 3);
  EXPECT_EQ(checked.findings["findings"].at(0)["kind"], "race");
  EXPECT_EQ(checked.findings["launches"], 2);
  expect_words(checked.err, "interrupted");
}

TEST_F(Running, WritesTheSameReportEachTimeAndReplacesOnlyItsOwn) {
  const Checked first = run_checked("ends.cu -- race race"), second = run_checked("ends.cu -- race race");
  EXPECT_EQ(first.err, second.err);
  EXPECT_EQ(first.findings, second.findings);
  EXPECT_EQ(first.err.find('\033'), std::string::npos);
  for (int time = 0; time < 2; ++time)
    EXPECT_EQ(run("run ends.cu --findings=out.sarif -- race race").status, 3);
  const Json result = Json::parse(read("out.sarif"))["runs"][0]["results"].at(0);
  EXPECT_EQ(result["ruleId"], "race");
  EXPECT_EQ(result["locations"][0]["physicalLocation"],
            Json::parse(R"({"artifactLocation": {"uri": "ends.cu"}, "region": {"startLine": 4}})"));
  expect_refusal("run --findings ends.cu ends.cu", 2, "ends.cu");
  expect_refusal("run --findings three.ply ends.cu", 2, "--overwrite");
  expect_refusal("run", 2, "needs a source file");
  expect_refusal("run ./program", 2, "after --");
  expect_refusal("run -- missing", 1, "no such program");
}

TEST_F(Running, GivesEachThreadItsOwnDefaultStreamIfAsked) {
  write("streams.cu", R"(__global__ void set(int* v) { *v = 1; }
int main() {
  int* v;
  cudaStream_t stream;
  cudaMalloc(&v, 4);
  cudaStreamCreate(&stream);
  set<<<1, 1, 0, stream>>>(v);
  cudaMemset(v, 0, 4);
  set<<<1, 1>>>(v);
})");
  EXPECT_EQ(run_checked("streams.cu").status, 0);
  EXPECT_EQ(run_checked("streams.cu --default-stream per-thread").findings["findings"].size(), 2U);
}

using OwnBackEnd = WithNvcc;

#ifdef PIXELRACE_EMULATED_TESTS
TEST_F(OwnBackEnd, DrawsTheLineAndTheRippleWithNoFinding) {
  const Checked checked = run_checked(
      "-- '" PIXELRACE_EMULATED_TESTS
      "' --gtest_filter='*Line*.Exact*/cuda:*Slope*/cuda:*FarFromItsCentre/cuda:*ColourMap/cuda'");
  EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
  EXPECT_NE(checked.out.find("PASSED  ] 5 tests"), std::string::npos) << checked.out;
}

TEST_F(OwnBackEnd, DrawsWithEveryDepthTestAndRacesOnlyInItsEarlyRead) {
  const Checked checked =
      run_checked("-- '" PIXELRACE_EMULATED_TESTS
                  "' --gtest_filter='*AwkwardSizes/cuda:*FirstAndLast*/cuda:*EveryCorner*/cuda:*Ties*/cuda'");
  EXPECT_EQ(checked.findings["status"], 0) << checked.out << checked.err;
  EXPECT_NE(checked.out.find("PASSED  ] 4 tests"), std::string::npos) << checked.out;
  // early_depth() may see an old value, which can only cost an atomic.
  for (const Json& finding : checked.findings["findings"]) {
    EXPECT_EQ(finding["kind"], "race");
    EXPECT_TRUE(std::ranges::any_of(finding["places"], [](const Json& place) {
      return place["file"].get<std::string>().ends_with("tuned/warp.cuh") &&
             place["role"].get<std::string>().find("reads") != std::string::npos;
    })) << checked.err;
  }
}
#else
TEST_F(OwnBackEnd, RunsOnTheEmulator) { GTEST_SKIP() << "this build has no CUDA back end"; }
#endif

}  // namespace
}  // namespace pixelrace
