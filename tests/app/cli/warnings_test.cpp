// What would otherwise be wrong without a word.
#include "app/io/images/png.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using Warnings = InScratchFolder;

TEST_F(Warnings, NameEachFlagThatChangesNothing) {
  const std::string start = "render -o a.png --size 40x30 --points 500 ";
  for (const auto& [flags, ignored] : {std::pair{"--quality high --depth-test naive", "--quality"},
                                       {"--quality high --show faults", "--quality"},
                                       {"--supersample 2 --show faults", "--supersample"},
                                       {"--scene ripple --panel plot", "--panel"},
                                       {"--scene line --wavelength 9", "--wavelength"},
                                       {"--wipe-with cas", "--wipe-with"},
                                       {"--ortho-zoom 2", "--ortho-zoom"},
                                       {"--fps 5", "--fps"}}) {
    expect_warning(start + flags, ignored + std::string(" is ignored"));
  }
  expect_silence(start + "--quality high --supersample 2 --projection orthographic --ortho-zoom 2");
  succeed(start + "--quality high --depth-test lock --scene-out a.json");
  expect_warning("render a.json -o b.png", "--quality is ignored");
}

TEST_F(Warnings, NameTheHalfOfACameraFileThatIsLeftUnused) {
  write("camera.json", R"({"extrinsic": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1],
                           "intrinsic": {"width": 9, "height": 9, "intrinsic_matrix": [4,0,0, 0,4,0, 4,4,1]}})");
  const std::string start = "render three.ply -o a.png ";
  expect_warning(start + "--intrinsics camera.json", "its pose is left unused");
  expect_warning(start + "--extrinsic camera.json", "its lens is left unused");
  expect_silence(start + "--intrinsics camera.json --extrinsic ./camera.json");
  write("camera.yaml", "K: [4,0,4, 0,4,4, 0,0,1]\nD: [0.2]");
  expect_warning(start + "--intrinsics camera.yaml", "distortion");
}

TEST_F(Warnings, SayWhenADepthFileHoldsEnlargedPoints) {
  const std::string start =
      "render three.ply -o a.png --intrinsics 99,99,50,50 --size 101x101 --depth-out d.npy";
  expect_warning(start, "--point-size 1");
  expect_silence(start + " --point-size 1");
}

TEST_F(Warnings, ASecondCameraSeesAnRgbdFrameThroughItsOwnLensAndComesBack) {
  write_png("colour.png", Image(3, 3, grey(200)));
  write_png16("depth.png", {3, 3, 1000});
  succeed(
      "render colour.png --depth depth.png --depth-intrinsics 1,1,1,1 --intrinsics 4,2,9,5 --size 20x10 "
      "--point-size 1 -o a.png");
  const Image image = read_png("a.png");
  EXPECT_EQ(image.at(5, 3), grey(200));
  EXPECT_EQ(image.at(13, 7), grey(200));
  succeed("render a.png -o b.png");
  EXPECT_EQ(read_png("b.png"), image);
  write("lens.json", R"({"width": 9, "height": 9, "intrinsic_matrix": [4,0,0, 0,4,0, 4,4,1]})");
  expect_refusal("render colour.png --depth depth.png --depth-intrinsics lens.json -o a.png", 1,
                 "for an image of 9x9");
}

}  // namespace
}  // namespace pixelrace
