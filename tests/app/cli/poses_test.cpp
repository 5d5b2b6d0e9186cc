// --poses, against --extrinsic with matrices that were inverted by hand.
#include <fmt/format.h>

#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class Poses : public InScratchFolder {
 protected:
  /// The camera stands at (0, 0, -8), and then at (8, 0.5, 0) with its x, y and z along the world's -y, z and
  /// -x.
  static constexpr std::array kExtrinsics{"1,0,0,0,0,1,0,0,0,0,1,8", "0,-1,0,0.5,0,0,1,0,-1,0,0,8"};
  static constexpr const char* kTum = "0.0 0 0 -8 0 0 0 1\n0.1 8 0.5 0 0.5 -0.5 -0.5 0.5\n";
  static constexpr const char* kKitti = "1 0 0 0 0 1 0 0 0 0 1 -8\n0 0 -1 8 -1 0 0 0.5 0 1 0 0\n";
  static constexpr const char* kLog =
      "0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 -8\n0 0 0 1\n1 1 2\n0 0 -1 8\n-1 0 0 0.5\n0 1 0 0\n-0.0 0 0 1\n";
  static constexpr const char* kLens = " --size 64x48 --intrinsics 60,60,31.5,23.5";

  static Json open3d_camera(size_t frame, int width) {
    constexpr std::array kColumns{"[1,0,0,0,0,1,0,0,0,0,1,0,0,0,8,1]",
                                  "[0,0,-1,0,-1,0,0,0,0,1,0,0,0.5,0,8,1]"};
    return {{"extrinsic", Json::parse(kColumns.at(frame))},
            {"intrinsic",
             {{"width", width}, {"height", 48}, {"intrinsic_matrix", {width, 0, 0, 0, 60, 0, 30, 20, 1}}}}};
  }

  static void draw(const std::string& name, const std::string& flags) {
    succeed(fmt::format("render --points 5000 -o {0}.png --depth-out {0}.pfm --index-out {0}.npy {1}", name,
                        flags));
  }

  static void expect_frame(size_t frame, const std::string& single) {
    for (const char* ending : {".png", ".pfm", ".npy"}) {
      const std::string bytes = read(fmt::format("f-{:04}{}", frame, ending));
      EXPECT_TRUE(!bytes.empty() && bytes == read(single + ending)) << "frame " << frame << ending;
    }
  }

  static void expect_bad(const std::string& text, const std::string& message) {
    write("p.txt", text);
    expect_refusal("render three.ply --poses p.txt -o f.png", 1, "p.txt: " + message);
    EXPECT_FALSE(std::filesystem::exists("f-0000.png"));
  }
};

TEST_F(Poses, EachFormatGivesTheBytesOfExtrinsic) {
  for (size_t frame = 0; frame < 2; ++frame)
    draw(fmt::format("one{}", frame), fmt::format("--extrinsic {} {}", kExtrinsics[frame], kLens));
  ASSERT_NE(read("one0.pfm"), read("one1.pfm"));
  const std::string from_windows =
      "\xEF\xBB\xBF# timestamp tx ty tz qx qy qz qw\r\n0\t0\t0\t-8\t0\t0\t0\t1 # start\r\n\r\n"
      "1\t8\t5e-1\t0\t0.5\t-0.5\t-0.5\t+0.5\r\n\r\n";
  for (const std::string& text : std::vector<std::string>{
           kTum, kKitti, kLog, Json{{"parameters", {open3d_camera(0, 80), open3d_camera(1, 80)}}}.dump(),
           from_windows,
           "time,x,y,z,qx,qy,qz,qw\n0, 0, 0, -8, 0, 0, 0, -1,\n\"1\",8,0.5,0,0.5,-0.5,-0.5,0.5\n,,,,,,,\n",
           "0;0;0;-8;0;0;0;1\r1;8;0,5;0;0,5;-0,5;-0,5;0,5",
           "0,0 0,0 0 -8 0 0 0 1,0\n1 8 0,5 0 0,5 -0,5 -0,5 0,5"}) {
    SCOPED_TRACE(text);
    write("p.txt", text);
    draw("f", std::string("--poses p.txt") + kLens);
    expect_frame(0, "one0");
    expect_frame(1, "one1");
    EXPECT_FALSE(std::filesystem::exists("f-0002.png"));
  }
}

TEST_F(Poses, Open3dJsonBringsALensAndASizeForEachFrame) {
  const Json cameras{open3d_camera(0, 80), open3d_camera(1, 56)};
  write("p.json", Json{{"parameters", cameras}}.dump());
  for (const std::string flags : {"", " --size 160x90 --supersample 2"}) {
    draw("f", "--poses p.json" + flags);
    for (size_t frame = 0; frame < 2; ++frame) {
      write("one.json", cameras[frame].dump());
      draw("one", "--extrinsic one.json --intrinsics one.json" + flags);
      expect_frame(frame, "one");
    }
  }
}

TEST_F(Poses, ARoundedQuaternionIsNormalised) {
  write("p.txt", "0 8 0.5 0 0.504 -0.504 -0.504 0.504\n");
  draw("f", std::string("--poses p.txt") + kLens);
  draw("one", fmt::format("--extrinsic {} {}", kExtrinsics[1], kLens));
  EXPECT_TRUE(read("f-0000.npy") == read("one.npy"));
}

TEST_F(Poses, NamesTheEmptyFramesAndNeedsNoPicture) {
  std::string text;
  for (const int z : {99, -1, 99, 99, 99, -1}) text += fmt::format("0 0 0 {} 0 0 0 1\n", z);
  write("p.txt", text);
  expect_warning("render three.ply --poses p.txt --size 9x9 --point-size 1 --depth-out d.npy",
                 "frames 0, 2-4 are empty: the cloud is behind the camera");
  EXPECT_TRUE(std::filesystem::exists("d-0005.npy"));
}

TEST_F(Poses, ABadFileIsRefusedByLineBeforeAnyFrame) {
  expect_bad("# nothing\n", "expected a trajectory, found no pose");
  expect_bad("1 2 3 4 5\n", "line 1: expected the 8 numbers of a TUM pose, the 12");
  expect_bad(std::string(kTum) + "\n1 2 3\n", "line 4: expected the 8 numbers of a TUM pose, found 3");
  expect_bad(std::string(kTum) + "0 nan 0 0 0 0 0 1", "line 3: expected a finite number as value 2");
  expect_bad(std::string(kTum) + "0 0 0 0 0 0 0 0", "line 3: expected qx qy qz qw to have length 1, found 0");
  expect_bad(std::string("#t,p_x,p_y,p_z,q_w,q_x,q_y,q_z\n") + kTum, "line 1: expected TUM's order");
  expect_bad(std::string("x y z qx qy qz qw time\n") + kTum, "line 1: expected TUM's order");
  expect_bad(std::string(kKitti) + "2 0 0 0 0 2 0 0 0 0 2 0", "line 3: extrinsic: expected a rotation");
  expect_bad(std::string(kKitti) + "0 0 0 0 0 0 0 0 0 0 0 0", "line 3: extrinsic");
  expect_bad(std::string(kLog) + "2 2 3\n1 0 0 0\n",
             "line 11: expected the 4 rows of a matrix after it, found 1");
  expect_bad(with_replaced(kLog, "0 0 0 1", "1 2 3 1"), "line 5: expected a matrix's last row");
  expect_bad("{\"trajectory\": []}", "expected Open3D's PinholeCameraTrajectory");
  expect_bad(Json{{"parameters", {open3d_camera(0, 80), 7}}}.dump(),
             "expected \"extrinsic\", a list of 16 numbers column by column, in pose 1");
}

TEST_F(Poses, ClashesAndDangerousOutputsAreRefused) {
  write("p.txt", kTum);
  for (const std::string other : {"--frames 2", "--eye 1,2,3", "--view top", "--extrinsic p.txt"})
    expect_refusal("render -o f.png --poses p.txt " + other, 2, "contradict each other");
  expect_refusal("render --scene ripple -o f.png --poses p.txt", 2, "--poses needs a cloud");
  expect_refusal("render three.ply --points-out a.ply --poses p.txt", 2, "need -o FILE");
  expect_refusal("render -o f.png --poses p.txt --scene-out p.txt", 2, "also an input");
  write("d-0001.npy", kTum);
  expect_refusal("render -o f.png --poses d-0001.npy --index-out d.npy", 2, "also an input");
  EXPECT_EQ(read("p.txt") + read("d-0001.npy"), std::string(kTum) + kTum);
  EXPECT_FALSE(std::filesystem::exists("f-0000.png"));
}

}  // namespace
}  // namespace pixelrace
