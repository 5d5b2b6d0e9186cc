// --calibration, --photo and the lens flags.
#include <fmt/format.h>

#include "app/io/images/png.hpp"
#include "app/loading/frames/sequence.hpp"
#include "app/loading/load_cloud.hpp"
#include "cuda/base/random.hpp"
#include "tests/app/recordings.hpp"

namespace pixelrace {
namespace {

class Kitti : public WithRecordings {
 protected:
  void SetUp() override {
    WithRecordings::SetUp();
    write_recording(1);
  }
  static DepthImage depth_through(const std::string& flags) {
    succeed(kSweep + "--depth-out d.npy " + flags);
    return read_depth("d.npy");
  }
  static DepthImage depth_of_text(const std::string& text) {
    write("c.txt", text);
    return depth_through("--size 120x40 --calibration c.txt");
  }
  static void expect_bad(const std::string& text, const std::string& message) {
    write("c.txt", text);
    expect_refusal(kSweep + "--size 120x40 -o a.png --calibration c.txt", 1, message);
  }
  static void write_raw() {
    fs::create_directory("day");
    write("day/calib_cam_to_cam.txt",
          fmt::format("calib_time: 09-Jan-2012 13:57:47\nR_00: 1 0 0 0 1 0 0 0 1\nT_00: 0 0 0\nR_rect_00: "
                      "{}\nS_02: 139 51\n"
                      "S_rect_02: 120 40\nR_rect_02: 0 1 0 -1 0 0 0 0 1\nP_rect_02: {}\n",
                      kRectification, kLeft));
    write("day/calib_velo_to_cam.txt",
          "calib_time: 15-Mar-2012 11:37:16\nR: 0 -1 0 0 0 -1 1 0 0\nT: 0.02 -0.08 -0.27\n");
    write("day/calib_imu_to_velo.txt", "R: 1 0 0 0 1 0 0 0 1\nT: 1 1 1\n");
  }

  static inline const std::string kSweep = "render kitti/velodyne/000000.bin ";
  static inline const std::string kCalibrated = kSweep + "--calibration kitti/calib/000000.txt ";
  static inline const std::string kOnPhoto = kCalibrated + "--photo kitti/image_2/000000.png ";
};

TEST_F(Kitti, EachKindOfFileGivesTheLeftColourCamera) {
  const DepthImage expected = expected_depth(0);
  EXPECT_TRUE(agree(depth_of_text(object_calibration()), expected));
  const std::string odometry =
      fmt::format("P2: {}\nTr: 0.28 -0.96 0 -0.0564 0 0 -1 -0.08 0.96 0.28 0 -0.2648", kLeft);
  EXPECT_TRUE(agree(depth_of_text(odometry), expected));
  const std::string tracking =
      fmt::format("P2: {}\nR_rect {}\nTr_velo_cam {}", kLeft, kRectification, kLidarPose);
  EXPECT_TRUE(agree(depth_of_text(tracking), expected));
  write_raw();
  for (const std::string path : {"day", "day/calib_cam_to_cam.txt", "day/calib_velo_to_cam.txt"})
    EXPECT_TRUE(agree(depth_through("--calibration " + path), expected)) << path;
}

TEST_F(Kitti, AFileAsItIsTypedGivesTheSame) {
  const std::string typed = fmt::format(
      "\xEF\xBB\xBF# P2: 1 2 3\r\nTr_velo_to_cam = [{}]\r\n\r\n  P2:\t70, 0, 60.5, 4.4\r\n0, 72, 18.25, "
      "0.2\r\n0, 0, 1, 3e-3 # left\r\nR0_rect : {}",
      kLidarPose, kRectification);
  EXPECT_TRUE(agree(depth_of_text(typed), expected_depth(0)));
}

TEST_F(Kitti, AnotherCameraIsNamedOrIsThatOfThePhotographsFolder) {
  const DepthImage right = expected_depth(0, kRight);
  for (const std::string name : {"3", "P3", "image_03"})
    EXPECT_TRUE(agree(depth_through("--calibration kitti/calib --size 120x40 --camera " + name), right));
  fs::rename("kitti/image_2", "kitti/image_3");
  EXPECT_TRUE(agree(depth_through("--calibration kitti/calib --photo kitti/image_3"), right));
  expect_refusal(kCalibrated + "--camera 1 --size 9x9 -o a.png", 1, "expected KITTI's P1");
  expect_refusal(kCalibrated + "--camera left --size 9x9 -o a.png", 2, "--camera: expected the number");
}

TEST_F(Kitti, WhatIsMissingOrWrongIsNamed) {
  expect_bad(fmt::format("P2: {}\n", kLeft), "the lidar's pose");
  expect_bad(with_replaced(object_calibration(), "R0_rect", "R0"), "the rectifying rotation");
  expect_bad(with_replaced(object_calibration(), "4.4", "4,4"), "expected 12 numbers after P2, found 13");
  expect_bad(object_calibration() + "P2: " + kRight, "two that differ");
  expect_bad(with_replaced(object_calibration(), "0 -1 0 0.02", "0 -2 0 0.02"), "expected a rotation");
  expect_bad("500 500 320 240", "--intrinsics");
  write_raw();
  expect_refusal(kSweep + "-o a.png --calibration day/calib_imu_to_velo.txt", 1, "found the IMU's");
  fs::remove("day/calib_velo_to_cam.txt");
  expect_refusal(kSweep + "-o a.png --calibration day", 1, "calib_velo_to_cam.txt is missing");
  expect_refusal(kCalibrated + "-o a.png", 2, "names no image size");
  expect_refusal(kCalibrated + "--eye 1,1,1 -o a.png", 2, "contradict");
  expect_refusal(kCalibrated + "--size 9x9 --table-out kitti/calib/000000.txt -o a.png --overwrite", 2,
                 "000000.txt");
}

TEST_F(Kitti, PointsAreColouredByDepthAndThePhotographShowsBetweenThem) {
  expect_silence(kOnPhoto + "-o a.png --depth-out d.npy");
  succeed(kCalibrated +
          "--size 120x40 --colour-by depth --colour-map spectrum --point-size 1 --shading none --legend off "
          "-o b.png");
  const Image drawn = read_png("a.png"), points = read_png("b.png"), photo = photograph(0);
  const DepthImage depth = read_depth("d.npy");
  ASSERT_TRUE(agree(depth, expected_depth(0)));
  ASSERT_EQ(drawn.pixels.size(), photo.pixels.size());
  for (size_t i = 0; i < drawn.pixels.size(); ++i)
    ASSERT_EQ(drawn.pixels[i], depth.pixels[i] > 0 ? points.pixels[i] : photo.pixels[i]) << i;
  succeed(kOnPhoto + "--colour-by height -o c.png");
  EXPECT_NE(read_png("c.png"), drawn);
}

TEST_F(Kitti, APictureOnAPhotographOpensAgainAndNamesNoFolder) {
  succeed(kOnPhoto + "--photo-opacity 0.5 --nudge 0.1,0,0,0,1,0 -o a.png");
  succeed("render a.png -o b.png");
  EXPECT_EQ(read_png("a.png"), read_png("b.png"));
  const std::string carried = read_png_scene("a.png").value_or("");
  EXPECT_NE(carried.find("\"photo\": \"000000.png\""), std::string::npos);
  EXPECT_EQ(carried.find("kitti"), std::string::npos);
  succeed(command_line_for(open_scene("a.png")).substr(std::string("pixelrace ").size()));
  EXPECT_EQ(read_png("picture.png"), read_png("a.png"));
}

TEST_F(Kitti, APhotographMustFitItsCamera) {
  expect_refusal(kSweep + "--photo kitti/image_2/000000.png -o a.png", 2, "--photo needs the camera");
  write_raw();
  write_png("unrectified.png", photograph(0, {139, 51}));
  expect_refusal(kSweep + "--calibration day --photo unrectified.png -o a.png", 2,
                 "120x40, but the photograph is 139x51");
  write_png("half.png", photograph(0, {60, 20}));
  expect_refusal(kCalibrated + "--photo half.png -o a.png", 2, "--intrinsics-size");
  succeed(kCalibrated + "--photo half.png --intrinsics-size 120x40 -o b.png");
  succeed(kSweep + "--calibration day --photo half.png -o a.png");
  EXPECT_EQ(read_png("a.png"), read_png("b.png"));
  EXPECT_EQ(read_png_size("a.png"), std::pair(60, 20));
  EXPECT_TRUE(agree(depth_through("--calibration day --photo half.png --size 120x40"), expected_depth(0)));
}

class Colmap : public WithRecordings {
 protected:
  static DepthImage depth_through(const std::string& flags) {
    succeed("render --depth-out d.npy " + flags);
    return read_depth("d.npy", {32, 24});
  }
};

TEST_F(Colmap, TextAndBinaryGiveTheSamePointsAndImages) {
  for (const bool is_binary : {false, true}) {
    const std::string project = is_binary ? "binary" : "text";
    write_colmap(project + "/sparse/0", is_binary);
    const Json info = Json::parse(succeed("info --json " + project));
    EXPECT_EQ(info["points"], 3);
    EXPECT_EQ(info["max"], Json({1, 0.5, 8}));
    EXPECT_EQ(info["mean_rgb"], Json({85, 85, 85}));
    EXPECT_EQ(info["attributes"], Json({"POINT3D_ID", "ERROR"}));
    // COLMAP's principal point of 16.5, 12.5 is the middle of the pixel 16, 12.
    for (const std::string name : {"b.png", "b", "7"}) {
      const DepthImage depth = depth_through(fmt::format("--calibration {} --camera {}", project, name));
      EXPECT_EQ(depth.at(16, 12), 2);
      EXPECT_EQ(depth.at(26, 17), 4);
    }
    succeed("render --depth-out all.npy --calibration " + project + "/sparse/0");
    const DepthImage upside_down = read_depth("all-0000.npy", {32, 24});
    EXPECT_EQ(upside_down.at(16, 12), 4);
    EXPECT_EQ(upside_down.at(9, 9), 6);
    EXPECT_EQ(read("all-0001.npy"), read("d.npy"));
  }
}

TEST_F(Colmap, APhotographsNamePicksItsImage) {
  write_colmap("model", true);
  write_png("a.png", photograph(0, {32, 24}));
  EXPECT_EQ(depth_through("--calibration model/images.bin --photo a.png").at(16, 12), 4);
  EXPECT_EQ(depth_through("model --photo a.png").at(16, 12), 4);
  EXPECT_EQ(depth_through("three.ply --calibration model --camera b.png").at(16, 12), 2);
  expect_refusal("render --calibration model --camera c.png -o o.png", 2, "no images go by the name c.png");
}

TEST_F(Colmap, ItsLensesAreThoseOfTheFlags) {
  const std::string pose =
      "model/points3D.bin --size 32x24 --extrinsic 1,0,0,0,0,1,0,0,0,0,1,0 --intrinsics 40,40,16,12 ";
  write_colmap("model", true, 2, {40, 16.5, 12.5, -1.3});
  // 10 and 5 pixels off the axis shrink by 1 - 1.3 * 5 / 64.
  const DepthImage radial = depth_through("--calibration model --camera 7");
  EXPECT_EQ(radial.at(25, 16), 4);
  EXPECT_EQ(radial, depth_through(pose + "--distortion -1.3,0,0,0"));
  EXPECT_EQ(depth_through("--calibration model --camera 7 --pinhole").at(26, 17), 4);
  write_colmap("model", true, 5, {40, 40, 16.5, 12.5, 3, 0, 0, 0});
  const DepthImage fisheye = depth_through("--calibration model --camera 7");
  EXPECT_EQ(fisheye.at(28, 18), 4);
  EXPECT_EQ(fisheye, depth_through(pose + "--fisheye --distortion 3,0,0,0"));
  write("ros.yaml",
        "width: 32\nheight: 24\nK: [40,0,16,0,40,12,0,0,1]\nP: [9,0,9,0,0,9,9,0,0,0,1,0]\nD: "
        "[3,0,0,0]\ndistortion_model: equidistant");
  EXPECT_EQ(fisheye, depth_through(pose + "--intrinsics ros.yaml"));
  EXPECT_EQ(depth_through(pose + "--skew 16").at(28, 17), 4);
  expect_refusal("render -o o.png --distortion 1,2,3", 2, "--distortion");
  expect_refusal("render -o o.png --fisheye --distortion 1,2,3,4,5", 2, "4 coefficients of a fisheye");
}

TEST_F(Colmap, ABadModelIsRefusedAtOnce) {
  for (const bool is_binary : {false, true}) {
    write_colmap("model", is_binary, 7, {40, 40, 16, 12, 0.5});
    expect_refusal("render --calibration model -o o.png", 1, "image_undistorter");
  }
  for (const std::string file : {"model/cameras.bin", "model/images.bin", "model/points3D.bin"}) {
    for (const bool is_cut : {false, true}) {
      write_colmap("model", true);
      const std::string bytes = read(file);
      write(file, is_cut ? bytes.substr(0, bytes.size() - 3) : std::string(8, '\x7F') + bytes.substr(8));
      expect_refusal("render --calibration model -o o.png", 1, "cut short or damaged");
    }
  }
}

TEST_F(Colmap, ChangedBytesAreReadOrRefusedAndSoAreKittis) {
  write_colmap("binary", true);
  write_colmap("text", false);
  write("calib.txt", object_calibration());
  Random random(29);
  for (const fs::path file : {"binary/cameras.bin", "binary/images.bin", "binary/points3D.bin",
                              "text/cameras.txt", "text/images.txt", "calib.txt"}) {
    const std::string whole = read(file);
    int refused = 0;
    constexpr int kTries = 100;
    for (int i = 0; i < kTries; ++i) {
      std::string bytes = whole;
      bytes[random.below(bytes.size())] = static_cast<char>(random.below(256));
      write(file, bytes);
      try {
        Progress progress;
        if (file.stem() == "points3D") load_cloud({.inputs = {file}}, {}, progress);
        list_frames({.calibration = file}, progress);
      } catch (const Error&) {
        ++refused;
      }
    }
    write(file, whole);
    EXPECT_TRUE(refused > 0 && refused < kTries) << file << ": " << refused;
  }
}

}  // namespace
}  // namespace pixelrace
