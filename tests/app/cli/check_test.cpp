#include "app/kernel/study.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class Check : public WithACompiler {
 protected:
  void SetUp() override {
    WithACompiler::SetUp();
    write("naive.cu", "// Mine.\n" + std::string(source_of(kNaiveTest)));
    write("packed.cu", "// Mine.\n" + std::string(source_of(kAtomicTest)));
  }

  static Json check(const std::string& arguments, int status) {
    const Outcome outcome = run("check --json " + arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err << outcome.out;
    return Json::parse(outcome.out);
  }
  static void write_npy(const char* file, const std::string& header, const std::string& data) {
    write(file, "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header + data);
  }
};

TEST_F(Check, GivesEachFileAVerdict) {
  write("broken.cu", "\n__global__ void draw(Frame f) { f.colour = x; }");
  write("other.cu", "__global__ void paint(Frame f) {}");
  const Json list = check("naive.cu packed.cu broken.cu other.cu missing.cu --task zbuffer", 3);
  ASSERT_EQ(list.size(), 5U);
  EXPECT_EQ(list[0]["verdict"], "wrong");
  EXPECT_EQ(list[0]["races"][0], Json::parse(R"({"lines": [9, 10], "memory": "global"})"));
  EXPECT_EQ(list[0]["witness"]["threads"], Json::parse("[0, 1]"));
  EXPECT_EQ(list[1]["file"], "packed.cu");
  EXPECT_EQ(list[1]["verdict"], "right");
  EXPECT_EQ(list[1]["exhaustive"], false);
  EXPECT_TRUE(list[1]["schedules"] > 0 && list[1]["witness"].is_null());
  EXPECT_TRUE(list[2]["message"].get<std::string>().starts_with("Line 2: "));
  for (const size_t i : {2, 3, 4}) EXPECT_EQ(list[i]["verdict"], "error");
  EXPECT_TRUE(succeed("check packed.cu --task zbuffer").starts_with("packed.cu: right\n"));
}

TEST_F(Check, SaysWhatTheTutorialSaysOfItsKernels) {
  const std::string page = read(PIXELRACE_SOURCE "/docs/kernel-lab.md"), fence = "```cuda\n";
  size_t at = 0;
  for (const char* file : {"mine.cu", "mended.cu"}) {
    at = page.find(fence, at) + fence.size();
    write(file, page.substr(at, page.find("```", at) - at));
  }
  const Outcome first = run("check mine.cu --task zbuffer");
  const std::string first_sentence = first.out.substr(0, first.out.find(".\n") + 1);
  EXPECT_TRUE(first_sentence.starts_with("mine.cu: wrong\n")) << first.out;
  EXPECT_NE(page.find(first_sentence), page.npos) << first.out;
  EXPECT_EQ(check("mended.cu --task zbuffer", 0)[0]["verdict"], "right");
}

TEST_F(Check, PrintsTheReportThatItsPageShows) {
  write("rows.cu",
        "__global__ void k(const float* in, float* out) {\n  float sum;\n  for (int i = 0; i < 4; ++i) sum "
        "+= in[i];\n  out[threadIdx.x] = sum;\n}");
  const Outcome printed = run("check rows.cu --grid 1 --block 2 --args random:4,unwritten:2");
  EXPECT_NE(read(PIXELRACE_SOURCE "/docs/checking.md").find("```\n" + printed.out + "```"), std::string::npos)
      << printed.out;
}

TEST_F(Check, IsInconclusiveWhereNoStoreRan) {
  write("min.cu",
        "__global__ void k(int* best, int* v) {\n  if (v[threadIdx.x] < *best) *best = v[threadIdx.x];\n}");
  const Json zeros = check("min.cu --grid 1 --block 5 --args zeros:4,zeros:20", 3)[0];
  EXPECT_TRUE(zeros["verdict"] == "inconclusive" && zeros["exhaustive"] == false) << zeros;
  EXPECT_EQ(check("min.cu --grid 1 --block 5 --args '[100],random:5'", 3)[0]["verdict"], "race");
}

TEST_F(Check, ReadsAFileFromWindowsAsAnyOther) {
  std::string text = "\xEF\xBB\xBF";
  for (const char letter : read("naive.cu"))
    text += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  write("windows.cu", text + "// caf\xE9");
  const Json list = check("naive.cu windows.cu --task zbuffer", 3);
  EXPECT_EQ(list[0]["message"], list[1]["message"]);
}

TEST_F(Check, AWitnessOpensAsAScene) {
  const Json list = check("naive.cu --task zbuffer --scene-out witness.json", 3);
  write("inside.json", list[0]["witness"]["scene"].dump());
  for (const char* file : {"witness.json", "inside.json"}) {
    Progress progress;
    const std::string ending = step_through(open_scene(file), progress).failure.value().text();
    EXPECT_TRUE(list[0]["message"].get<std::string>().starts_with(ending));
  }
  succeed("render witness.json --points 100 -o steps.png");
}

TEST_F(Check, TakesBuffersFromNumpyFiles) {
  write("scatter.cu", "__global__ void k(const int* to, float* out, float v) { out[to[threadIdx.x]] = v; }");
  write_npy("apart.npy", "{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }\n",
            {0, 0, 0, 0, 1, 0, 0, 0});
  write_npy("same.npy", "{'descr': '>i4', 'fortran_order': False, 'shape': (2,), }\n",
            {0, 0, 0, 1, 0, 0, 0, 1});
  const std::string launch = "scatter.cu --grid 1 --block 2 --args ";
  EXPECT_EQ(check(launch + "apart.npy,zeros:8,-0.5", 0)[0]["exhaustive"], true);
  EXPECT_EQ(check(launch + "'same.npy, zeros:8, 1'", 3)[0]["verdict"], "race");
  EXPECT_EQ(check(launch + "apart.npy,zeros:4,1", 3)[0]["verdict"], "fault");

  write_npy("wide.npy", "{'descr': '<i8', 'fortran_order': False, 'shape': (1,), }\n",
            {0, 0, 0, 0, 1, 0, 0, 0});
  write_npy("bytes.npy", "{'descr': '|u1', 'fortran_order': False, 'shape': (8,), }\n",
            {0, 0, 0, 0, 1, 0, 0, 0});
  const Json mismatch = check(launch + "wide.npy,zeros:8,1", 3)[0];
  EXPECT_EQ(mismatch["verdict"], "error");
  EXPECT_NE(mismatch["message"].get<std::string>().find("astype(\"int32\")"), std::string::npos);
  EXPECT_EQ(check(launch + "bytes.npy,zeros:8,1", 0)[0]["verdict"], "right");

  write_npy("columns.npy", "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", {1, 4, 2, 5, 3, 6});
  EXPECT_EQ(read_npy("columns.npy").storage, (std::vector<uint8_t>{1, 2, 3, 4, 5, 6}));
  write_npy("short.npy", "{'descr': '<f8', 'fortran_order': False, 'shape': (9,), }", "12345678");
  write_npy("objects.npy", "{'descr': '|O', 'fortran_order': False, 'shape': (1,), }", "12345678");
  for (const char* file : {"short.npy", "objects.npy", "naive.cu"})
    EXPECT_THROW(read_npy(file), Error) << file;
}

TEST_F(Check, RefusesWrongUsage) {
  expect_refusal("check naive.cu", 2, "--task NAME, or --grid");
  expect_refusal("check naive.cu --task sort", 2, "zbuffer");
  expect_refusal("check naive.cu --task zbuffer --grid 1", 2, "contradict");
  expect_refusal("check naive.cu --grid 1 --block 2y", 2, "NxM");
  expect_refusal("check naive.cu --grid 1 --block 2 --args ones:4", 2, "zeros:BYTES");
  expect_refusal("check naive.cu --task zbuffer --scene-out naive.cu", 2, "naive.cu");
  expect_refusal("render --depth-test yours -o a.png", 2, "--kernel");
}

TEST_F(Check, APictureCarriesItsKernel) {
  const Json report = Json::parse(
      succeed("render --kernel naive.cu --backend cpu --points 9000 --size 99x80 -o a.png --report"));
  EXPECT_EQ(report["depth_test"], "yours");
  EXPECT_GT(report["wrong_pixels"], 0);
  EXPECT_EQ(open_scene("a.png").kernel.text, read("naive.cu"));
  std::filesystem::remove("naive.cu");
  succeed("render a.png -o b.png");
  EXPECT_EQ(read("a.png"), read("b.png"));
}

TEST_F(Check, LaunchesAKernelThatWaitsForItsGridAsCooperative) {
  const std::string kernel = R"(#include <cooperative_groups.h>
__global__ void rotate(int* v) {
  const auto grid = cooperative_groups::this_grid();
  const int next = v[(grid.thread_rank() + 3) % grid.size()];
  grid.sync();
  v[grid.thread_rank()] = next + 1;
})";
  write("right.cu", kernel);
  write("racy.cu", with_replaced(kernel, "grid.sync()", "__syncthreads()"));
  EXPECT_EQ(check("right.cu --grid 2 --block 4 --args zeros:32", 0)[0]["verdict"], "right");
  EXPECT_EQ(check("racy.cu --grid 2 --block 4 --args zeros:32", 3)[0]["verdict"], "race");
}

TEST_F(Check, WithoutNvrtcOnlyNewTextFails) {
  const std::string program = "PIXELRACE_NVRTC=/nowhere '" PIXELRACE_PROGRAM "'";
  for (const char* panel : {"source", "stepper", "table"})
    EXPECT_EQ(
        run(std::string("render --depth-test naive --points 99 --size 320x200 -o a.png --panel ") + panel,
            program)
            .status,
        0);
  const Outcome outcome = run("check naive.cu --task zbuffer", program);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.err.find("needs NVRTC"), std::string::npos);
  EXPECT_NE(run("doctor", program).out.find("NVRTC    none"), std::string::npos);
}

}  // namespace
}  // namespace pixelrace
