// `check` with a kernel's own headers, and the report that it prints.
#include "app/kernel/study.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/scene/scene_file.hpp"
#include "render/scene/edits.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

const std::string kLaunch = " --grid 1 --block 4 --args zeros:16";
const std::string kFill = "__global__ void fill(int* out) { out[threadIdx.x * STEP] = 1; }\n";

class Headers : public WithACompiler {
 protected:
  void SetUp() override {
    WithACompiler::SetUp();
    for (const char* folder : {"first/parts", "second", "given"}) fs::create_directories(folder);
    write("first/parts/spread.cuh",
          "#pragma once\n#include \"../sizes.h\"\ntemplate <int kScale> __global__ void spread(int* out) {\n"
          "\tout[threadIdx.x * kScale * STEP] = threadIdx.x;  // ends here\n}\n");
    write("first/sizes.h",
          "\xEF\xBB\xBF#ifndef SIZES\r\n#define SIZES\r\n#ifndef STEP\r\n#define STEP 1\r\n#endif\r\n"
          "#include \"parts/spread.cuh\"\r\nconst int kOne = 1;\r\n#endif");
    write("first/main.cu",
          "#include <thread>\n#include \"sizes.h\"\n#include \"parts/spread.cuh\"\nstatic __device__ int "
          "spare;\n"
          "int main() { cudaMemcpyToSymbol(spare, 0, 0); spread<kOne><<<1, 4>>>(nullptr); }\n");
    write("secret.h", "the answer is forty-two\n");
  }

  static Json check(const std::string& arguments) {
    return Json::parse(run("check --json " + arguments + kLaunch).out);
  }
  static bool holds(const Json& text, const std::string& words) {
    return text.get<std::string>().find(words) != std::string::npos;
  }
};

TEST_F(Headers, AreReadBesideTheFileAndNamedInTheReport) {
  EXPECT_EQ(succeed("check first/main.cu" + kLaunch),
            "first/main.cu: right\n  No race in 1 schedule of 4 threads. That covers all of them, since no "
            "order of these threads can make a difference.\n");
  const Outcome overrun = run("check -DSTEP=2 first/main.cu" + kLaunch);
  EXPECT_EQ(overrun.status, 3);
  EXPECT_EQ(overrun.out, R"(first/main.cu: fault
  Line 4 of parts/spread.cuh: thread 2 writes out[4], which is outside that array of 4 elements.

  1. first/parts/spread.cuh:4
       out[threadIdx.x * kScale * STEP] = threadIdx.x;
       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

  The buffer out is given as zeros:16, which is 16 bytes, or 4 elements.
  Hint: Test the index before using it, or give the kernel a larger buffer.
)");
  EXPECT_EQ(check("first/main.cu --entry spread")[0]["verdict"], "right");
  EXPECT_EQ(check("first/main.cu --entry 'spread<0>'")[0]["races"][0]["lines"], Json::parse("[4, 4]"));
}

TEST_F(Headers, GoIntoTheWitnessAndIntoASavedScene) {
  run("check first/main.cu -D STEP=0 --scene-out witness.json" + kLaunch);
  Scene saved;
  open_kernel(saved, read_kernel("first/main.cu"));
  const std::string stored = scene_to_json(saved, "saved.json")["kernel-text"];
  EXPECT_NE(stored.find("void spread"), stored.npos);
  fs::remove_all("first");
  Progress progress;
  EXPECT_EQ(step_through(open_scene("witness.json"), progress).failure.value().verdict, emu::Verdict::kRace);
}

TEST_F(Headers, AreNotOpenedForTheTextOfAScene) {
  write("step.h", "#define STEP 1\n");
  write("scene.json", Json{{"format", "pixelrace-scene"},
                           {"version", 6},
                           {"kernel-text", "#include \"step.h\"\n" + kFill},
                           {"grid", "1"},
                           {"block", "4"},
                           {"args", "zeros:16"}}
                          .dump());
  Progress progress;
  EXPECT_EQ(check_kernel(open_scene("scene.json").kernel, progress).report.summary,
            "Line 1: could not open source file \"step.h\".");
}

TEST_F(Headers, ThatAreMissingAreNeverDroppedInSilence) {
  write("guess.cu",
        "#include \"step.h\"\n#ifndef STEP\n#define STEP 1\n#endif\n" + kFill + "int main() {}\n");
  write("timed.cu", "#include \"timer.h\"\n#define STEP 1\n" + kFill + "int main() { Timer timer; }\n");
  const Json list = check("guess.cu timed.cu");
  EXPECT_TRUE(list[0]["verdict"] == "error" && holds(list[0]["message"], "step.h"));
  EXPECT_TRUE(list[1]["verdict"] == "right" && holds(list[1]["report"], "timer.h was not found"));
  write("given/step.h", "#define STEP 0\n");
  EXPECT_EQ(check("-I given guess.cu")[0]["verdict"], "race");
  expect_refusal("check -I nowhere guess.cu" + kLaunch, 2, "expected a folder");
}

TEST_F(Headers, OutsideASubmissionsFolderAreNeverShown) {
  write("second/up.cu", "#include \"../secret.h\"\n");
  write("second/whole.cu", "#include \"" + fs::absolute("secret.h").string() + "\"\n");
  fs::create_symlink("../secret.h", "second/link.h");
  write("second/through.cu", "#include \"link.h\"\n");
  fs::create_symlink("../secret.h", "second/itself.cu");
  write("second/macro.cu", "#define NAME \"../secret.h\"\n#include NAME\n");
  write("second/notes.txt", "the answer is forty-two\n");
  write("second/notes.cu", "#include \"notes.txt\"\n");
  write("given/key.h", "the answer is forty-two\n");
  write("second/teacher.cu", "#include <key.h>\n");
  write("second/peer.cu", "#include \"itself.cu\"\n");
  const Outcome marked = run("check second/*.cu -I given --json --csv marks.csv" + kLaunch);
  for (const Json& each : Json::parse(marked.out)) EXPECT_EQ(each["verdict"], "error") << each;
  for (const char* words : {"forty", "\"the\\\"", "answer"})
    EXPECT_EQ((marked.out + marked.err + read("marks.csv")).find(words), std::string::npos);

  write("given/fill.cuh", kFill);
  write("second/uses.cu", "#define STEP 0\n#include <fill.cuh>\n");
  const Json both = check("second/uses.cu second/up.cu -I given");
  EXPECT_EQ(both[0]["verdict"], "race");
  EXPECT_FALSE(holds(both.dump(), "threadIdx.x * STEP"));
}

TEST_F(Headers, AreNotTakenFromAnotherSubmission) {
  write("given/one.cu", "#define STEP 1\n" + kFill);
  write("given/two.cu", "#include \"one.cu\"\n");
  EXPECT_TRUE(holds(check("given/one.cu given/two.cu")[1]["message"], "belongs to another submission"));
  write("top.cu", "#include \"first/sizes.h\"\n");
  EXPECT_TRUE(holds(check("top.cu first/main.cu")[0]["message"], "belongs to another submission"));
}

TEST_F(Headers, ThatMultiplyAreRefusedQuickly) {
  for (int level = 0; level < 40; ++level) {
    const std::string next = "#include \"" + std::to_string(level + 1) + ".h\"\n";
    write(std::to_string(level) + ".h", next + next);
  }
  write("40.h", "\n");
  write("many.cu", "#include \"0.h\"\n");
  EXPECT_TRUE(holds(check("many.cu")[0]["message"], "past the limit"));
}

TEST_F(Headers, AndHostCodeThatAreLeftOutAreNamed) {
  write("k.cu",
        "#include <sizes.h>\n__constant__ int n;\n__global__ void k(int* a) { a[threadIdx.x] = n; }\n"
        "int main() { cudaMemcpyToSymbol(n, &kOne, 4); }\n");
  const Json report = check("k.cu")[0]["report"];
  EXPECT_TRUE(holds(report, "sizes.h was not found") && holds(report, "n stays as it is declared")) << report;
}

TEST_F(Headers, ThatAreForgottenLeaveAnUnknownType) {
  write("plain.cu", "__global__ void k(\n    Pixel* out) {}\n");
  EXPECT_TRUE(check("plain.cu")[0]["message"].get<std::string>().starts_with(
      "Line 2: identifier \"Pixel\" is undefined."));
}

}  // namespace
}  // namespace pixelrace
