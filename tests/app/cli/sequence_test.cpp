// A folder of frames, from the command line.
#include <fmt/format.h>

#include "app/io/images/png.hpp"
#include "app/loading/frames/sequence.hpp"
#include "tests/app/recordings.hpp"

namespace pixelrace {
namespace {

class Sweeps : public WithRecordings {
 protected:
  void SetUp() override {
    WithRecordings::SetUp();
    write_recording(3);
  }
  static inline const std::string kPaired =
      "render kitti/velodyne --calibration kitti/calib --photo kitti/image_2 ";
};

TEST_F(Sweeps, EachFrameHasTheBytesThatItHasAlone) {
  for (const std::string look :
       {"", "--colour-by intensity", "--filter z=-1..1 --world-size 0.4", "--distortion -0.2,0.1,0,0"}) {
    succeed(fmt::format("{} -o f.png --depth-out f.npy --index-out i.npy --points-out f.ply --overwrite {}",
                        kPaired, look));
    succeed(fmt::format("{} --depth-out only.npy {}", kPaired, look));
    for (int frame = 0; frame < 3; ++frame) {
      succeed(fmt::format(
          "render kitti/velodyne/{0:06}.bin --calibration kitti/calib/{0:06}.txt --photo "
          "kitti/image_2/{0:06}.png "
          "-o one.png --depth-out one.npy --index-out index.npy --points-out one.ply --overwrite {1}",
          frame, look));
      for (const auto& [numbered, alone] : {std::pair{"f-{:04}.png", "one.png"},
                                            {"f-{:04}.npy", "one.npy"},
                                            {"only-{:04}.npy", "one.npy"},
                                            {"i-{:04}.npy", "index.npy"},
                                            {"f-{:04}.ply", "one.ply"}})
        EXPECT_TRUE(read(fmt::format(fmt::runtime(numbered), frame)) == read(alone))
            << numbered << frame << look;
      EXPECT_TRUE(!look.empty() || agree(read_depth("one.npy"), expected_depth(frame)));
    }
  }
}

TEST_F(Sweeps, AreNotMergedWithoutAsking) {
  for (const std::string inputs : {"kitti/velodyne", "kitti", "kitti/velodyne/*.bin"})
    expect_refusal("render -o a.png " + inputs, 2, "these 3 sweeps lie on top of one another");
  EXPECT_EQ(Json::parse(succeed("render kitti --merge --report -o a.png --scene-out a.json"))["shown_points"],
            18000);
  EXPECT_EQ(Json::parse(succeed("render a.json --report"))["shown_points"], 18000);
  EXPECT_NE(command_line_for(open_scene("a.json")).find(" --merge"), std::string::npos);
  succeed("render kitti --sequence -o f.png");
  EXPECT_EQ(open_scene("f-0002.png").camera, open_scene("f-0000.png").camera);
  EXPECT_NE(read_png("f-0002.png"), read_png("f-0000.png"));
  fs::create_directory("plys");
  succeed("render kitti --sequence --points-out plys/000.ply");
  expect_refusal("render plys -o a.png", 2, "these 3 sweeps");
}

TEST_F(Sweeps, TilesAreStillOneCloud) {
  fs::create_directory("tiles");
  write("tiles/0.xyz", "-9 0 0\n-5 4 1\n-1 8 0\n");
  write("tiles/1.xyz", "1 0 0\n5 4 1\n9 8 0\n");
  EXPECT_EQ(Json::parse(succeed("render tiles --report"))["shown_points"], 6);
  // So are two surveys of one site, whose coordinates start at its corner.
  std::string site;
  for (int i = 0; i < 2500; ++i) site += fmt::format("{} {} {}\n", i % 50, i / 50, i % 7 - 3);
  write("20230901.xyz", site);
  write("20240901.xyz", site);
  EXPECT_EQ(Json::parse(succeed("render 20230901.xyz 20240901.xyz --report"))["shown_points"], 5000);
}

TEST_F(Sweeps, ArePairedByNameAndNotByPlace) {
  fs::remove("kitti/velodyne/000000.bin");
  fs::rename("kitti/image_2/000002.png", "kitti/image_2/2.PNG");
  write("kitti/calib/000002.txt", with_replaced(object_calibration(), kLeft, kRight));
  succeed(kPaired + "-o f.png --depth-out f.npy");
  EXPECT_TRUE(agree(read_depth("f-0001.npy"), expected_depth(1)));
  EXPECT_TRUE(agree(read_depth("f-0002.npy"), expected_depth(2, kRight)));
  EXPECT_EQ(read_png("f-0002.png").at(0, 0), photograph(2).at(0, 0));
  fs::create_symlink("000001.bin", "kitti/velodyne/000009.bin");
  succeed("render kitti/velodyne --calibration kitti/calib/000000.txt --size 120x40 --depth-out g.npy");
  EXPECT_TRUE(agree(read_depth("g-0002.npy"), expected_depth(2)));
  EXPECT_TRUE(agree(read_depth("g-0009.npy"), expected_depth(1)));
}

TEST_F(Sweeps, AFrameWithoutItsPartnerStopsTheRunBeforeItStarts) {
  expect_refusal("render kitti --calibration kitti/calib --photo kitti/image_2/000000.png -o f.png", 2,
                 "expected a folder");
  write("kitti/image_2/000002.jpg", "");
  expect_refusal(kPaired + "-o f.png", 1, "could both go with");
  fs::remove("kitti/calib/000001.txt");
  expect_refusal(kPaired + "-o f.png", 1, "has no calibration named 000001");
  EXPECT_FALSE(fs::exists("f-0000.png"));
}

TEST_F(Sweeps, ASweepThatIsCutShortStopsTheFrames) {
  fs::resize_file("kitti/velodyne/000001.bin", 16 * 5000 + 5);
  expect_refusal(kPaired + "--depth-out f.npy --columns x,y,z,intensity", 1,
                 "000001.bin: some of its points");
  EXPECT_FALSE(fs::exists("f-0001.npy"));
  expect_warning(kPaired + "--depth-out f.npy --columns x,y,z,intensity --keep-going", "000001.bin");
  EXPECT_TRUE(agree(read_depth("f-0002.npy"), expected_depth(2)));
}

TEST_F(Sweeps, ASceneOfVersionEightKeepsItsSequenceAndOpensWithoutIt) {
  fs::copy_file(PIXELRACE_FIXTURES "/scene-v8.json", "scene.json");
  const Scene scene = open_scene("scene.json");
  ASSERT_NE(scene.sequence, nullptr);
  EXPECT_EQ(scene.sequence->frames.size(), 3);
  EXPECT_EQ(scene.frame, 1);
  EXPECT_EQ(scene.look.photo_opacity, 0.5);
  EXPECT_EQ(scene.camera.nudge, (std::array<double, 6>{0.25, 0, 0, 0, 1.5, 0}));
  EXPECT_EQ(scene.camera.distortion[1], 0.1);
  succeed("render scene.json --sequence --depth-out all.npy");
  succeed(
      "render kitti/velodyne/000002.bin --calibration kitti/calib --size 120x40 --nudge 0.25,0,0,0,1.5,0 "
      "--distortion -0.2,0.1,0,0 --depth-out last.npy");
  EXPECT_TRUE(agree(read_depth("all-0002.npy"), read_depth("last.npy")));
  fs::remove_all("kitti/calib");
  expect_refusal("render scene.json --sequence --depth-out all.npy", 1, "kitti/calib");
  succeed("render scene.json --nudge 0,0,0,0,0,0 --distortion auto --depth-out d.npy --scene-out again.json");
  EXPECT_TRUE(agree(read_depth("d.npy"), expected_depth(1)));
  EXPECT_EQ(Json::parse(read("again.json"))["sequence"], Json::parse(read("scene.json"))["sequence"]);
}

}  // namespace
}  // namespace pixelrace
