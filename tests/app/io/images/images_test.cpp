// Images, depth files, calibration and the RGB-D frames made of them.
#include <cstdio>

// This needs <cstdio> first.
#include <jpeglib.h>

#include <random>

#include "app/io/images/depth_file.hpp"
#include "app/io/images/jpeg.hpp"
#include "app/io/images/pbm.hpp"
#include "app/io/images/png.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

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

}  // namespace
}  // namespace pixelrace
