#include <fmt/format.h>

#include <set>

#include <algorithm>
#include "app/figures/resampling.hpp"
#include "app/io/images/png.hpp"
#include "app/scene/document.hpp"
#include "cuda/kernels/faults.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {
namespace fs = std::filesystem;

using Export = InScratchFolder;

TEST_F(Export, APictureBringsBackItselfAndHoldsNoAbsolutePath) {
  fs::create_directory("out");
  succeed(
      fmt::format("render '{}' -o out/a.png --size 120x90 --colour-by height --point-size 5 --point-shape "
                  "round --supersample 2",
                  fs::absolute("three.ply").string()));
  const std::string scene = read_png_scene("out/a.png").value_or("");
  EXPECT_EQ(Json::parse(scene)["inputs"], Json({"three.ply"}));
  succeed("render out/a.png -o b.png");
  EXPECT_EQ(read_png("out/a.png"), read_png("b.png"));
  succeed("render out/a.png -o c.png --size 30x20 --no-embed-scene");
  EXPECT_EQ(read_png("c.png").width, 30);
  EXPECT_FALSE(read_png_scene("c.png"));
  expect_refusal("render c.png -o d.png", 1, "carries no Pixelrace scene");
}

TEST_F(Export, TheCopiedCommandKeepsAnOddNameAsTextAndDrawsTheSamePicture) {
  const std::string name = "-it's $(touch oops) ##1.ply";
  fs::copy_file("three.ply", name);
  succeed(std::string("render ./-it* -o a.png --background 203040") + kThreePointView);
  const std::string command = command_line_for(open_scene("a.png"));
  succeed(command.substr(command.find(' ')));
  EXPECT_EQ(read_png("picture.png"), read_png("a.png"));
  EXPECT_FALSE(fs::exists("oops"));
}

TEST_F(Export, DepthIsInMillimetresAndEmptyWhereItOverflows) {
  const Outcome outcome = run(std::string("render three.ply -o a.png --depth-out d.png") + kThreePointView);
  const Raster<uint16_t> depth = read_png16("d.png");
  EXPECT_EQ(depth.at(4, 4), 2000);
  EXPECT_EQ(depth.at(0, 0), 0);
  EXPECT_EQ(depth.at(6, 4), 0);
  EXPECT_NE(outcome.err.find("overflow"), std::string::npos) << outcome.err;

  succeed(std::string("render three.ply -o a.png --depth-out d.npy") + kThreePointView);
  const std::string bytes = read("d.npy");
  std::array<float, 81> metres{};
  ASSERT_GT(bytes.size(), sizeof metres);
  std::memcpy(metres.data(), bytes.data() + bytes.size() - sizeof metres, sizeof metres);
  EXPECT_EQ(metres[4 * 9 + 6], 80);
}

TEST_F(Export, NumberedFramesFollowTheClockOrTurnTheCloud) {
  succeed("render --scene ripple --size 40x30 --frames 3 --fps 10 -o r.png");
  succeed("render --scene ripple --size 40x30 --time 0.2 -o still.png");
  EXPECT_EQ(read_png("r-0002.png"), read_png("still.png"));
  EXPECT_NE(read_png("r-0001.png"), read_png("still.png"));
  succeed("render --points 5000 --size 40x30 --frames 2 -o t.png");
  EXPECT_NE(read_png("t-0000.png"), read_png("t-0001.png"));
}

TEST_F(Export, NeverOverwritesAnInputAndKeepsTheEarlierFileOnFailure) {
  write_png("colour.png", Image(2, 2, grey(9)));
  write_png16("depth.png", {2, 2, 1000});
  expect_refusal("render colour.png --depth depth.png --intrinsics 1,1,0,0 -o colour.png", 2,
                 "also an input");
  write("a.png", "earlier");
  const std::string limited =
      fmt::format("trap '' XFSZ; ulimit -f 1; '{}' render --scene ripple -o a.png --overwrite 2>/dev/null",
                  PIXELRACE_PROGRAM);
  EXPECT_NE(std::system(limited.c_str()), 0);
  EXPECT_EQ(read("a.png"), "earlier");
}

TEST_F(Export, EveryViewAndPanelOfTheLabComesOutAsItsOwnPicture) {
  std::set<std::vector<Rgba>> pictures;
  const std::string start = "render -o a.png --backend cpu --depth-test naive --points 30000 --size 400x300 ";
  for (const char* view : kLabViewNames) {
    succeed(start + "--show " + view);
    pictures.insert(read_png("a.png").pixels);
  }
  for (const char* panel : Names(kLabPanelNames).subspan(1)) {
    succeed(start + "--panel " + panel);
    pictures.insert(read_png("a.png").pixels);
  }
  EXPECT_EQ(pictures.size(), kLabViewNames.size() + kLabPanelNames.size() - 1);
}

TEST_F(Export, TheFaultViewCarriesItsLegend) {
  const auto has_orange = [](const char* file) {
    const Image image = read_png(file);
    return std::count(image.pixels.begin(), image.pixels.end(), opaque(colour_of(Fault::kLostUpdate))) > 0;
  };
  succeed("render three.ply --show faults -o with.png");
  succeed("render three.ply --show faults --legend off -o without.png");
  EXPECT_TRUE(has_orange("with.png"));
  EXPECT_FALSE(has_orange("without.png"));
}

TEST(Resampling, ATransparentBackgroundLeavesNoDarkFringe) {
  Image image(2, 2);
  image.at(0, 0) = opaque(0xFF8000);
  EXPECT_EQ(shrunk(image, 2).at(0, 0), (opaque(0xFF8000) & 0xFFFFFFU) | 64U << 24);
}

TEST_F(Export, ASimulatedRaceComesBackByItsRun) {
  const std::string start = "render --backend cpu --depth-test naive --points 30000 --size 100x60 ";
  succeed(start + "--run 5 -o a.png");
  succeed(start + "-o first.png");
  succeed("render --backend cpu a.png -o b.png");
  EXPECT_EQ(read_png("a.png"), read_png("b.png"));
  EXPECT_NE(read_png("a.png"), read_png("first.png"));
}

TEST_F(Export, APoseSeesHeightsInTheUnitOfXAndYButAnOldSceneKeepsItsView) {
  succeed(
      "render three.ply --unit m --vertical-unit ft --size 9x9 --intrinsics 4,4,4,4 --extrinsic "
      "1,0,0,0,0,1,0,0,0,0,1,0 "
      "--depth-out d.png --scene-out a.json");
  EXPECT_EQ(read_png16("d.png").at(4, 4), 610);
  write("old.json", with_replaced(read("a.json"), "\"version\": 8", "\"version\": 5"));
  succeed("render old.json --depth-out d.png");
  EXPECT_EQ(read_png16("d.png").at(4, 4), 2000);
}

}  // namespace
}  // namespace pixelrace
