// Images, depth files, calibration and the RGB-D frames made of them.
#include <cstdio>

// This needs <cstdio> first.
#include <jpeglib.h>

#include <random>

#include "app/io/images/jpeg.hpp"
#include "app/io/images/png.hpp"
#include "app/io/images/raster_files.hpp"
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

std::string noisy_jpeg(bool is_progressive) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  std::array<unsigned char, 4096> buffer{};
  unsigned char* start = buffer.data();
  unsigned long size = buffer.size();
  jpeg_mem_dest(&jpeg, &start, &size);
  jpeg.image_width = jpeg.image_height = 32;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  if (is_progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  std::mt19937 random(1);
  for (std::array<JSAMPLE, 96> levels{}; jpeg.next_scanline < jpeg.image_height;) {
    for (JSAMPLE& level : levels) level = jpeg.next_scanline < 16 ? 200 : random();
    JSAMPROW row = levels.data();
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return {start, start + size};
}

TEST(Jpeg, IsReadWholeOrRefused) {
  for (const bool is_progressive : {false, true}) {
    const std::string bytes = noisy_jpeg(is_progressive);
    EXPECT_EQ(read_jpeg(save("a.jpg", bytes)).at(0, 0), grey(200));
    for (size_t size = 4; size < bytes.size() - 2; ++size)
      ASSERT_TRUE(fails_with([&] { read_jpeg(save("a.jpg", bytes.substr(0, size))); }, "the JPEG is damaged"))
          << size;
    EXPECT_TRUE(fails_with([&] { read_jpeg(save("a.jpg", patched(bytes, bytes.size() - 60, "\xFF\xD9"))); },
                           "damaged"));
  }
}

TEST(Jpeg, IsReadInSpiteOfAHarmlessWarning) {
  const std::string bytes = noisy_jpeg(false);
  const size_t tables = bytes.find("\xFF\xDB"), scan = bytes.find("\xFF\xDA");
  const std::string unknown_transform =
      "\xFF\xD8\xFF\xEE" + pack('\0', '\x0E') + "Adobe" + std::string(6, '\0') + "\x09";
  for (const std::string& odd :
       {std::string(bytes).insert(tables, "padding"), patched(bytes, 11, "\x03"),
        unknown_transform + bytes.substr(tables), patched(bytes, scan + 12, pack('\0')),
        bytes.substr(0, bytes.size() - 2), bytes + "trailer"}) {
    EXPECT_TRUE(read_jpeg(save("a.jpg", odd)) == read_jpeg(save("b.jpg", bytes)));
  }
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
  EXPECT_EQ(write_depth_file(scratch("d.png"), depth, 1000), 1U);
  EXPECT_EQ(read_png16(save("b.png", contents(scratch("d.png")))).pixels,
            (std::vector<uint16_t>{0, 1, 1235, 0}));
  write_depth_file(scratch("a.pfm"), depth, 1000);
  EXPECT_EQ(contents(scratch("a.pfm")), "Pf\n2 2\n-1.0\n" + pack(1.2346F, 70.F, 0.F, 1e-5F));
  write_depth_file(scratch("a.NPY"), depth, 1000);
  EXPECT_EQ(contents(scratch("a.NPY")).substr(127), pack('\n', 0.F, 1e-5F, 1.2346F, 70.F));
  EXPECT_THROW(depth_file_kind("a.tiff"), UsageError);
}

}  // namespace
}  // namespace pixelrace
