#include "app/io/images/png.hpp"
#include "cuda/device/gpu.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using CommandLine = InScratchFolder;

TEST_F(CommandLine, DrawsEachPointOnItsPixelAndReports) {
  const Json report = Json::parse(
      succeed(std::string("render three.ply -o a.png --background 102030 --report") + kThreePointView));
  const Image image = read_png("a.png");
  EXPECT_EQ(image.at(4, 4), opaque(0xFF0000));
  EXPECT_EQ(image.at(6, 4), opaque(0x00FF00));
  EXPECT_EQ(image.at(5, 4), opaque(0x102030));
  EXPECT_EQ(report["depth_test"], "atomic");
  EXPECT_EQ(report["simulated"], false);
  EXPECT_EQ(report["covered_pixels"], 2);
  EXPECT_EQ(report["wrong_pixels"], 0);
  EXPECT_TRUE(report["backend"].is_string() && report["device"].is_string() &&
              report["frame_ms"].is_number());
}

TEST_F(CommandLine, SaysThatTheRaceIsSimulatedOnTheCpu) {
  const Json report = Json::parse(
      succeed("render -o a.png --backend cpu --depth-test naive --points 100000 --size 200x150 --report"));
  EXPECT_EQ(report["simulated"], true);
  EXPECT_GT(report["wrong_pixels"], 0);
}

TEST_F(CommandLine, AWipeHasTheRaceOnOneSideUnlessToldOtherwise) {
  succeed("render three.ply --show wipe -o a.png --scene-out a.json");
  EXPECT_EQ(Json::parse(read("a.json"))["wipe-with"], "naive");
}

TEST_F(CommandLine, WritesTheLineAsPlainPbmWithNegativeEnds) {
  succeed("render --scene line --size 3x3 --from -2,-2 --to 1,1 -o a.pbm");
  std::string text = read("a.pbm");
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  EXPECT_EQ(text, "P133100010000");
}

TEST_F(CommandLine, DescribesAFile) {
  const Json info = Json::parse(succeed("info three.ply --json"));
  EXPECT_EQ(info["points"], 3);
  EXPECT_EQ(info["skipped"], 0);
  EXPECT_EQ(info["min"], Json({0, 0, 2}));
  EXPECT_EQ(info["max"], Json({40, 0, 80}));
  EXPECT_EQ(info["mean_rgb"], Json({85, 85, 85}));
}

TEST_F(CommandLine, WrongUsageExitsWithTwo) {
  expect_refusal("render", 2, "-o FILE");
  expect_refusal("render -o a.png --wavelenght 3", 2, "the nearest is --wavelength");
  expect_refusal("render -o a.png --depth-test fast", 2, "naive");
  expect_refusal("render -o a.png --eye 1,2", 2, "X,Y,Z");
  expect_refusal("render -o a.png --fov nan", 2, "--fov");
  expect_refusal("render -o a.png --size 40000x10", 2, "32768");
  expect_refusal("render -o a.png --size 32768x32768", 2, "2^28");
  expect_refusal("render -o a.jpg", 2, ".png");
  expect_refusal("render three.ply -o a.png --eye 1,1,1 --target 1,1,1", 2, "same point");
  expect_refusal("render three.ply -o a.png --colour-by speed", 2, "height");
  expect_refusal("rendr", 2, "render");
  EXPECT_FALSE(std::filesystem::exists("a.png"));
}

TEST_F(CommandLine, AFailedFileOrDeviceExitsWithOne) {
  write("bad.ply", "ply\nformat ascii 1.0\nelement vertex x\n");
  expect_refusal("render missing.ply -o a.png", 1, "missing.ply");
  expect_refusal("info bad.ply", 1, "bad.ply");
  expect_refusal("render three.ply -o nowhere/a.png", 1, "nowhere");
  expect_refusal("three.ply", 1, "there is no display");
  if (!query_gpu().problem.empty()) expect_refusal("render three.ply -o a.png --backend cuda", 1, "CUDA");
}

TEST_F(CommandLine, AnEmptyPictureSaysWhy) {
  const Outcome outcome = run("render three.ply -o a.png --eye 0,0,-1 --target 0,0,-2");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_NE(outcome.err.find("behind the camera"), std::string::npos) << outcome.err;
}

TEST_F(CommandLine, AnswersHelpVersionAndDoctorWithNoDisplay) {
  EXPECT_NE(succeed("--help").find("--depth-test"), std::string::npos);
  EXPECT_TRUE(succeed("--version").starts_with("pixelrace "));
  EXPECT_NE(succeed("doctor").find("Route"), std::string::npos);
}

TEST_F(CommandLine, BenchPrintsExactRowsWithTheirBaselines) {
  const Json rows = Json::parse(succeed("bench --json --points 4096 --size 160x90"));
  ASSERT_EQ(rows.size(), 3U);
  for (const Json& row : rows) {
    for (const char* key : {"backend", "device", "scene", "view", "ms", "baseline_ms"})
      EXPECT_FALSE(row.at(key).is_null()) << key;
    EXPECT_EQ(row["points"], 4096);
    EXPECT_EQ(row["exact"], true);
  }
}

TEST_F(CommandLine, ReproducesAnRgbdFrameAtTheSensorsPose) {
  Image colour(5, 4);
  Raster<uint16_t> depth(5, 4);
  for (uint32_t i = 0; i < 20; ++i) {
    colour.pixels[i] = opaque(0x0A0B0C * (i + 1));
    depth.pixels[i] = static_cast<uint16_t>(700 * i);
  }
  write_png("colour.png", colour);
  write_png16("depth.png", depth);
  succeed(
      "render colour.png --depth depth.png --intrinsics 5.5,4.5,1.25,2.5 --background transparent -o a.png "
      "--depth-out d.png");
  colour.pixels[0] = 0;
  EXPECT_EQ(read_png("a.png"), colour);
  EXPECT_EQ(read_png16("d.png"), depth);
  succeed("render a.png -o large.png --size 10x8");
  EXPECT_EQ(read_png("large.png").at(5, 4) >> 24, 255U) << "an enlarged frame has no gaps";
  EXPECT_EQ(read_png("large.png").at(6, 5) >> 24, 255U);
  succeed("render a.png -o b.png");
  EXPECT_EQ(read_png("b.png"), colour);
}

}  // namespace
}  // namespace pixelrace
