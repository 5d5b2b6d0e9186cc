#include "app/io/files/strings.hpp"
#include "app/io/images/png.hpp"
#include "app/kernel/marks.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;

class Marking : public WithACompiler {
 protected:
  static std::vector<std::string> lines_of(const std::string& file) {
    std::vector<std::string> lines;
    std::istringstream text(read(file));
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
  }
  static std::string without_name(const std::string& row) { return row.substr(row.find("\",")); }

  const Assignment& histogram_ = *built_in_assignment("histogram");
};

TEST_F(Marking, AFileAsStudentsSaveItIsMarkedLikeACleanOne) {
  for (const std::string& text : {histogram_.solution, histogram_.starter}) {
    std::string windows = "\xEF\xBB\xBF";
    for (const char letter : text) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    write("clean.cu", text);
    write("windows.cu", windows);
    const std::string launch =
        "int main() {\n  Histogram t{};\n  cudaMalloc(&t.bins, 256);\n  count<<<4, 64>>>(t);\n}\n";
    write("main.cu", fmt::format("{}#include <iostream>\n{}", text, launch));
    write("own.cu", fmt::format("struct Histogram {{ int n, spread; const int* values; int* bins; }}; {}{}",
                                text, launch));
    run("check clean.cu windows.cu main.cu own.cu --task histogram --csv marks.csv");
    const std::vector<std::string> rows = lines_of("marks.csv");
    ASSERT_EQ(rows.size(), 5U);
    for (size_t row = 2; row < rows.size(); ++row) EXPECT_EQ(without_name(rows[row]), without_name(rows[1]));
  }
}

TEST_F(Marking, NoFileSpoilsAnotherAndTheMarksAreTheSameEachTime) {
  write("a.cu", histogram_.starter);
  write("b.cu", "__global__ void count(Histogram t) { __shared__ volatile int go; go = 0; while (!go) {} }");
  write("c.cu",
        "__global__ void count(Histogram t) { for (int i = 0; i < 3000; ++i) printf(\"%100d\\n\", i); }");
  write("d.cu", std::string("\x7F"
                            "ELF\0\0",
                            6));
  write("e.cu", "");
  write("f.cu", histogram_.solution);
  const std::string command = "check ?.cu missing.cu --task histogram --csv marks.csv";
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_NE(outcome.err.find("6/7 f.cu: right\n"), std::string::npos) << outcome.err;
  const std::vector<std::string> rows = lines_of("marks.csv"),
                                 starts{"file,verdict,reason,atomics,shared_atomics,transactions,",
                                        R"("a.cu",wrong,"bins[32] is left at 1, but should be 2.)",
                                        R"("b.cu",hang,)",
                                        R"("c.cu",wrong,)",
                                        R"("d.cu",error,)",
                                        R"("e.cu",error,)",
                                        R"("f.cu",right,)",
                                        R"("missing.cu",error,)"};
  ASSERT_EQ(rows.size(), starts.size());
  for (size_t row = 0; row < rows.size(); ++row) EXPECT_TRUE(rows[row].starts_with(starts[row])) << rows[row];
  EXPECT_NE(rows[6].find(",5056,20000,"), std::string::npos) << rows[6];
  run(command, "taskset -c 0 '" PIXELRACE_PROGRAM "'");
  EXPECT_EQ(lines_of("marks.csv"), rows);
}

TEST_F(Marking, WitnessesOfOneNameAreKeptApartAndEachShowsItsFailure) {
  for (const std::string folder : {"in/a", "in/b"}) {
    fs::create_directories(folder);
    write(folder + "/lab.cu", histogram_.starter + "// " + folder);
  }
  EXPECT_EQ(run("check in/*/lab.cu --task histogram --csv marks.csv --witnesses back").status, 3);
  EXPECT_TRUE(lines_of("marks.csv").at(2).ends_with(",\"back/b-lab.json\""));
  EXPECT_TRUE(open_scene("back/a-lab.json").kernel.text.ends_with("in/a"));
  const Json schedule = Json::parse(succeed("render back/b-lab.json -o b.png --report"))["schedule"];
  EXPECT_EQ(
      schedule,
      Json::parse(
          R"({"finished": true, "verdict": "wrong", "message": "bins[32] is left at 1, but should be 2."})"));
  EXPECT_EQ(
      Json::parse(succeed("render back/b-lab.json --step-moves 0 -o b.png --report"))["schedule"]["finished"],
      false);
}

TEST_F(Marking, NoOutputTakesThePlaceOfASubmissionAScanOrGrades) {
  write("a.cu", "// a");
  write("a.txt", "// a");
  write("b.cu", histogram_.starter);
  const std::string start = "check --task histogram ";
  run(start + "b.cu --csv marks.csv");
  const std::string graded = with_replaced(read("marks.csv"), "witness\n", "witness,grade\n");
  write("marks.csv", graded);
  for (const char* flags : {"--csv a.cu b.cu", "--csv a.txt b.cu", "b.cu --csv three.ply",
                            "b.cu --csv marks.csv", "b.cu --scene-out three.ply", "b.cu --scene-out a.cu"})
    expect_refusal(start + flags, 2, "--overwrite");
  expect_refusal("check a.cu --task histgram", 2, "line, ripple, histogram");
  EXPECT_EQ(read("a.cu") + read("a.txt"), "// a// a");
  EXPECT_EQ(read("marks.csv"), graded);
}

TEST_F(Marking, AWitnessThatCannotBeWrittenCostsNoMark) {
  const std::string folder(200, 'a'), course = read(PIXELRACE_FIXTURES "/course-v1.json");
  fs::create_directories("back");
  fs::create_directories(folder);
  write("back/course.json", course);
  write("course.cu", histogram_.starter);
  write(folder + "/" + folder + ".cu", histogram_.starter);
  expect_refusal("check course.cu a*/*.cu --task histogram --csv marks.csv --witnesses back", 1,
                 "back/course.json");
  EXPECT_EQ(read("back/course.json"), course);
  const std::vector<std::string> rows = lines_of("marks.csv");
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_TRUE(rows[1].starts_with("\"course.cu\",wrong,") && rows[1].ends_with(",")) << rows[1];
  EXPECT_EQ(open_scene("back/" + folder + "-" + folder.substr(0, 39) + ".json").kernel.text,
            histogram_.starter);
}

TEST_F(Marking, AKernelThatIsNowRightLosesItsOldWitness) {
  for (const std::string& text : {histogram_.starter, histogram_.solution}) {
    write("lab.cu", text);
    run("check lab.cu --task histogram --witnesses back");
    EXPECT_EQ(fs::exists("back/lab.json"), text == histogram_.starter);
  }
  save_scene(Scene(), "back/lab.json");
  succeed("check lab.cu --task histogram --witnesses back");
  EXPECT_TRUE(fs::exists("back/lab.json")) << "this scene is no witness";
}

TEST(Marks, NamesAndMessagesStayText) {
  for (const auto& [text, cell] : std::map<std::string, std::string>{{"a.cu", R"("a.cu")"},
                                                                     {"=1+1.cu", R"("'=1+1.cu")"},
                                                                     {"\t@x", R"("' @x")"},
                                                                     {"-a", R"("'-a")"},
                                                                     {"00123", R"("'00123")"},
                                                                     {"3-1", R"("'3-1")"},
                                                                     {"a,\"b\"\r\n=c", R"("a,""b""  =c")"},
                                                                     {"\xFF", "\"\uFFFD\""}})
    EXPECT_EQ(text_cell(text), cell);
}

TEST_F(Marking, TheManualsOwnTaskIsDrawnCheckedAndHandedBack) {
  fs::copy(PIXELRACE_SOURCE "/examples/tasks", ".", fs::copy_options::recursive);
  const std::string manual = read(PIXELRACE_SOURCE "/docs/writing-tasks.md");
  for (const char* file : {"mirror/task.json", "course.json"})
    EXPECT_NE(manual.find(read(file)), manual.npos) << file;

  succeed("check mirror/solution.cu --task mirror");
  EXPECT_EQ(run("check mirror/starter.cu --task mirror --scene-out witness.json").status, 3);
  const auto wrong_results = [](const std::string& arguments) {
    return Json::parse(succeed("render -o a.png --report --backend cpu " + arguments))["wrong_results"];
  };
  EXPECT_GT(wrong_results("course.json --level 2"), 0);
  EXPECT_EQ(wrong_results("--task mirror --kernel mirror/solution.cu --values slant=5"), 0);
  EXPECT_EQ(read_png("a.png").at(191, 1), opaque(make_rgb(0, 15, 160)));
  fs::remove_all("mirror");
  EXPECT_EQ(Json::parse(succeed("render witness.json -o a.png --report"))["schedule"]["verdict"], "wrong");
}

TEST_F(Marking, AFaultOfTheTaskIsNoVerdictOnAKernel) {
  const std::string task = read(PIXELRACE_FIXTURES "/task-v1.json");
  write("a.cu", "__global__ void scale(Scale t) {}");
  for (const auto& [right, wrong, message] : std::vector<std::array<std::string, 3>>{
           {"t.by * t.in[i]\",", "t.bye\",", "the scale task is at fault, in the right value of out"},
           {"t.by * t.in[i]\",", "t.in[i + 1]\",", "the scale task is at fault"},
           {"\"count\": \"n\"", "\"count\": \"m\"", "found \"m\""},
           {"\"brief\"", "\"breif\"", "brief"},
           {"n=70", "n=7000", "from 1 to 1000"},
           {"\"version\": 1", "\"version\": 99", "version"}}) {
    write("task.json", with_replaced(task, right, wrong));
    expect_refusal("check a.cu --task task.json --csv marks.csv", 1, message);
  }
  EXPECT_FALSE(fs::exists("marks.csv"));
}

}  // namespace
}  // namespace pixelrace
