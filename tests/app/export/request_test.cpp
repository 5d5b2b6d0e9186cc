#include "app/export/request.hpp"

#include "app/io/images/png.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;
using Request = InScratchFolder;

TEST_F(Request, NoOutputReplacesAnythingThatWasRead) {
  write_png("f-0001.png", Image(2, 2, grey(9)));
  write_png16("d-0001.png", {2, 2, 1000});
  write("lens.json", R"({"intrinsic_matrix": [1,0,0, 0,1,0, 0,0,1]})");
  write("pose.txt", "1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1");
  write("step.csv", "1,2,3\n");
  write(
      "lesson.json",
      R"({"format": "pixelrace-lesson", "version": 1, "steps": [{}, {"scene": {"inputs": ["step.csv"]}}]})");
  const std::string pair =
      "render f-0001.png --depth d-0001.png --intrinsics lens.json --extrinsic pose.txt ";
  for (const std::string& command :
       {pair + "--frames 2 -o f.png", pair + "--frames 2 -o a.png --depth-out d.png",
        pair + "-o a.png --scene-out lens.json", pair + "-o a.png --table-out pose.txt",
        std::string("render lesson.json -o a.png --scene-out lesson.json"),
        std::string("render lesson.json -o a.png --table-out step.csv")}) {
    expect_refusal(command, 2, "also an input");
  }
  EXPECT_FALSE(fs::exists("a.png") || fs::exists("f-0000.png") || fs::exists("a-0000.png"));
}

TEST_F(Request, OutputsAreCheckedAgainstEachOtherBeforeLoading) {
  write("bad.ply", "ply\nnonsense");
  for (const char* flag : {"--scene-out", "--table-out", "--depth-out"})
    expect_refusal(std::string("render bad.ply -o a.png ") + flag + " ./a.png", 2, "are one file");
  expect_refusal("render bad.ply --frames 3 -o a.png --scene-out a-0002.png", 2, "are one file");
  write("a.png", "earlier");
  fs::permissions("a.png", fs::perms::owner_read);
  expect_refusal("render bad.ply -o a.png", 1, "read-only");
}

TEST_F(Request, TheCheckOfALongSequenceCanBeCancelled) {
  Progress progress;
  progress.cancel();
  const ExportRequest sequence{.picture = "a.png", .frames = 1000000};
  EXPECT_THROW(check_request(sequence, Scene(), {8, 8}, progress), Cancelled);
  EXPECT_THROW(check_outputs({"a.png"}, {}, progress), Cancelled);
}

TEST_F(Request, ASceneOrATableDoesNotReplaceAScanThatWasNoInput) {
  write("other.laz", "LASF");
  write("other.csv", "x,y,z\n1,2,3\n");
  fs::copy_file(PIXELRACE_FIXTURES "/lesson-v1.json", "lesson.json");
  for (const std::string flag : {"--scene-out", "--table-out"}) {
    for (const char* name : {" other.laz", " other.csv", " lesson.json"})
      expect_refusal("render three.ply -o a.png " + flag + name, 2, "the name of a point cloud");
  }
  for (int again = 0; again < 2; ++again)
    succeed("render three.ply -o a.png --size 9x9 --scene-out a.json --table-out a.csv");
}

TEST_F(Request, APanelCountsTowardTheImagesLimits) {
  expect_refusal("render three.ply -o a.png --size 1x32768 --panel plot", 2, "with the panel beside it");
  expect_refusal("render three.ply -o a.png --size 32768x100 --panel inspector", 2, "past the limits");
}

}  // namespace
}  // namespace pixelrace
