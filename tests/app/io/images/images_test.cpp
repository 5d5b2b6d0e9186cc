// Images, depth files, calibration and the RGB-D frames made of them.
#include <cstdio>

// This needs <cstdio> first.
#include <jpeglib.h>

#include <random>

#include "app/io/files/files.hpp"
#include "app/io/files/json.hpp"
#include "app/io/images/depth_file.hpp"
#include "app/io/images/jpeg.hpp"
#include "app/io/images/pbm.hpp"
#include "app/io/images/png.hpp"
#include "app/io/sensor/intrinsics.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

TEST(Files, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  std::filesystem::create_directory(scratch("out"));
  const auto path = scratch("out/kept");
  write_file(path, [](std::ostream& out) {
    out << "\xEF\xBB\xBF"
           "earlier";
  });
  EXPECT_TRUE(fails_with([&] { write_file(path, [](std::ostream& out) { out.setstate(std::ios::badbit); }); },
                         "kept: cannot write it"));
  EXPECT_EQ(read_small_file(path), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch("out")), {}), 1);
  EXPECT_TRUE(fails_with([] { write_pbm(scratch("absent/a.pbm"), Image(1, 1)); }, "No such file"));
  EXPECT_TRUE(
      fails_with([] { read_small_file(save("big.json", std::string(kMaxTextBytes + 1, ' '))); }, "1 MiB"));
}

TEST(Json, NamesThePlaceAndLimitsDepth) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(parse_json(nested(64), "a").dump(), nested(64));
  EXPECT_TRUE(fails_with([&] { parse_json(nested(65), "a"); },
                         "a: line 1, column 65: JSON may be nested at most 64"));
  EXPECT_TRUE(fails_with([] { parse_json("{\n \"a\": ?}", "a"); }, "a: line 2, column 7"));
  EXPECT_TRUE(fails_with([] { parse_json("[1e999]", "a"); }, "overflow"));
}

TEST(Png, KeepsPixelsAndSceneAcrossStrips) {
  std::mt19937 random(1);
  for (const int side : {1, 5, 601}) {
    Image image(side, side + 1);
    for (Rgba& pixel : image.pixels) pixel = random();
    write_png(scratch("a.png"), image, "{\"name\": \"Zürich\"}");
    const auto path = save("b.png", contents(scratch("a.png")));
    EXPECT_TRUE(read_png(path) == image);
    EXPECT_EQ(read_png_scene(path), "{\"name\": \"Zürich\"}");
  }
  write_png(scratch("a.png"), Image(9, 9));
  EXPECT_EQ(read_png_scene(scratch("a.png")), std::nullopt);
  EXPECT_TRUE(
      fails_with([] { read_png(save("b.png", contents(scratch("a.png")).substr(0, 60))); }, "cut short"));
}

TEST(Jpeg, IsReadWholeOrRefused) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  std::array<unsigned char, 4096> buffer{};
  unsigned char* start = buffer.data();
  unsigned long size = buffer.size();
  jpeg_mem_dest(&jpeg, &start, &size);
  jpeg.image_width = jpeg.image_height = jpeg.input_components = 1;
  jpeg.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  JSAMPLE level = 200;
  JSAMPROW row = &level;
  jpeg_write_scanlines(&jpeg, &row, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  const std::string bytes(start, start + size);
  EXPECT_EQ(read_jpeg(save("a.jpg", bytes)).at(0, 0), grey(200));
  EXPECT_TRUE(
      fails_with([&] { read_jpeg(save("a.jpg", bytes.substr(0, size - 4))); }, "the JPEG is damaged"));
}

TEST(Pbm, WritesOneForLit) {
  Image image(3, 2, grey(127));
  image.at(2, 0) = grey(128);
  write_pbm(scratch("a.pbm"), image);
  EXPECT_EQ(contents(scratch("a.pbm")), "P1\n3 2\n0 0 1\n0 0 0\n");
}

TEST(DepthFile, HasThreeForms) {
  DepthImage depth(2, 2);
  depth.pixels = {0, 1e-5F, 1.2346F, 70};
  EXPECT_EQ(write_depth_file(scratch("a.png"), depth, 1000), 1U);
  EXPECT_EQ(read_png16(save("b.png", contents(scratch("a.png")))).pixels,
            (std::vector<uint16_t>{0, 1, 1235, 65535}));
  write_depth_file(scratch("a.pfm"), depth, 1000);
  EXPECT_EQ(contents(scratch("a.pfm")), "Pf\n2 2\n-1.0\n" + pack(1.2346F, 70.F, 0.F, 1e-5F));
  write_depth_file(scratch("a.NPY"), depth, 1000);
  EXPECT_EQ(contents(scratch("a.NPY")).substr(127), pack('\n', 0.F, 1e-5F, 1.2346F, 70.F));
  EXPECT_THROW(check_depth_file_name("a.tiff"), UsageError);
}

TEST(Intrinsics, ComeInThreeForms) {
  const auto from = [](const char* name, const char* text) {
    return read_intrinsics(save(name, text).string());
  };
  const Intrinsics camera{500, 510, 320.5, 240, 640, 480};
  EXPECT_EQ(read_intrinsics("500, 510, 320.5, -2"), (Intrinsics{500, 510, 320.5, -2}));
  EXPECT_EQ(from("a.json", R"({"width":640,"height":480,"intrinsic_matrix":[500,0,0,0,510,0,320.5,240,1]})"),
            camera);
  EXPECT_EQ(from("a.yaml",
                 "image_width: 640\nimage_height: 480\ncamera_matrix:\n  rows: 3\n  data: "
                 "[500,0,320.5,0,510,240,0,0,1]\n"),
            camera);
  EXPECT_EQ(from("a.yaml", "height: 480\nwidth: 640\nK: [500,0,320.5,0,510,240,0,0,1]\n---\n"), camera);
  EXPECT_THROW(read_intrinsics("500,510,320"), UsageError);
  EXPECT_TRUE(fails_with([&] { from("a.yaml", "K: [1, 2]"); }, "expected 9 numbers"));
}

TEST(Rgbd, LiftsEachValidPixelAndNamesAMismatch) {
  Raster<uint16_t> depth(2, 2);
  depth.pixels = {1000, 0, 0, 2500};
  write_png16(scratch("depth.png"), depth);
  write_png(scratch("colour.png"), Image(2, 2, opaque(0x102030)));
  LoadRequest request{
      .inputs = {scratch("colour.png")}, .depth = scratch("depth.png"), .intrinsics = "2,4,0.5,0"};
  const PointCloud cloud = open(request);
  EXPECT_EQ(describe(cloud), "-0.25 0 1 #102030; 0.625 0.625 2.5 #102030");
  EXPECT_EQ(cloud.sensor, (Intrinsics{2, 4, 0.5, 0, 2, 2}));
  request.depth_scale = 500;
  EXPECT_EQ(open(request).max.z, 5);
  write_png(scratch("colour.png"), Image(3, 2));
  EXPECT_TRUE(fails_with([&] { open(request); }, "3x2, found 2x2"));
  std::swap(request.inputs[0], request.depth);
  EXPECT_TRUE(fails_with([&] { open(request); }, "swapped"));
  request.inputs[0] = request.depth;
  EXPECT_TRUE(fails_with([&] { open(request); }, "expected a depth image with one 16-bit channel"));
}

TEST(Rgbd, SaysWhyAFrameIsEmpty) {
  write_png16(scratch("depth.png"), Raster<uint16_t>(2, 2, 0));
  write_png(scratch("colour.png"), Image(2, 2));
  EXPECT_TRUE(
      warns(open({.inputs = {scratch("colour.png")}, .depth = scratch("depth.png"), .intrinsics = "1,1,0,0"}),
            "every depth is 0"));
}

}  // namespace
}  // namespace pixelrace
