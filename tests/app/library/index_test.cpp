// --index-out, against a Z-buffer that is written out here.
#include <fmt/format.h>

#include <random>

#include "app/io/images/png.hpp"
#include "app/io/records/scalar.hpp"
#include "pixelrace/scan.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class IndexOut : public InScratchFolder {
 protected:
  static constexpr int kWidth = 48, kHeight = 32;
  static constexpr const char* kView =
      " --size 48x32 --intrinsics 16,16,24,16 --extrinsic 1,0,0,0,0,1,0,0,0,0,1,0 --index-out i.npy ";

  /// On the middle of a pixel, at one of a few depths, so that nothing is rounded and ties are many.
  struct Record {
    int u, v;
    double z;
    int kind;
  };

  /// Some are NaN, behind the camera or beside the image, and the header comes again half way.
  void add_file(const std::string& name, int count) {
    constexpr const char* kHeader = "x,y,z,red,green,blue,classification\n";
    std::string text = kHeader;
    for (int i = 0; i < count; ++i) {
      const Record record{below(kWidth + 8) - 4, below(kHeight + 8) - 4,
                          std::array<double, 6>{1, 2, 2, 4, -2, NAN}[below(6)], below(3)};
      text += fmt::format("{},{},{},{},{},0,{}\n{}", (record.u - 24) * record.z / 16,
                          (record.v - 16) * record.z / 16, record.z, below(256), below(256), record.kind,
                          i == count / 2 ? kHeader : "");
      records_.push_back(record);
    }
    write(name, text);
  }

  template <class Shows>
  std::vector<int64_t> expected(int point_size, Shows shows) const {
    std::vector<int64_t> index(size_t{kWidth} * kHeight, -1);
    for (size_t row = 0; row < records_.size(); ++row) {
      const Record& record = records_[row];
      for (int part = 0; part < point_size * point_size && record.z > 0 && shows(record); ++part) {
        const int x = record.u - (point_size - 1) / 2 + part % point_size;
        const int y = record.v - (point_size - 1) / 2 + part / point_size;
        if (x < 0 || x >= kWidth || y < 0 || y >= kHeight) continue;
        int64_t& winner = index[y * kWidth + x];
        if (winner < 0 || record.z < records_[winner].z) winner = static_cast<int64_t>(row);
      }
    }
    return index;
  }
  std::vector<int64_t> expected(int point_size) const {
    return expected(point_size, [](const Record&) { return true; });
  }

  template <class T>
  static std::vector<T> array_in(const std::string& file) {
    const std::string bytes = read(file);
    std::vector<T> values;
    for (size_t at = bytes.find('\n') + 1; at < bytes.size(); at += sizeof(T))
      values.push_back(load<T>(&bytes[at]));
    return values;
  }

  static std::vector<int64_t> index_for(const std::string& arguments) {
    succeed("render " + arguments + kView);
    return array_in<int64_t>("i.npy");
  }

  std::vector<Record> records_;

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::mt19937 random_{1};
};

TEST_F(IndexOut, GivesTheLowestRowOfTheNearestWhateverTheColouring) {
  add_file("a.csv", 6000);
  for (const std::string look : {"", "--colour-by class", "--quality high", "--supersample 2 -o a.png"})
    EXPECT_EQ(index_for("a.csv --point-size 1 " + look), expected(1)) << look;
  EXPECT_NE(read("i.npy").find("{'descr': '<i8', 'fortran_order': False, 'shape': (32, 48), }"),
            std::string::npos);
}

TEST_F(IndexOut, HeedsThePointSizeFiltersAndTheClipBox) {
  add_file("a.csv", 500);
  for (const int size : {2, 5})
    EXPECT_EQ(index_for(fmt::format("a.csv --point-size {}", size)), expected(size));
  EXPECT_EQ(index_for("a.csv --point-size 3 --filter class=2"),
            expected(3, [](const Record& record) { return record.kind == 2; }));
  EXPECT_EQ(index_for("a.csv --point-size 1 --clip-min=-99,-99,1.5 --clip-max 99,99,3"),
            expected(1, [](const Record& record) { return record.z == 2; }));
  EXPECT_EQ(index_for("a.csv --filter class=9"), std::vector<int64_t>(size_t{kWidth} * kHeight, -1));
}

TEST_F(IndexOut, CountsThroughSeveralFilesAsReadScanDoes) {
  add_file("b.csv", 700);
  add_file("a.csv", 900);
  write("bad.ply", "ply\nnonsense");
  EXPECT_EQ(index_for("b.csv bad.ply a.csv --point-size 1 --keep-going"), expected(1));
  const std::vector<double> positions =
      read_scan({"b.csv", "bad.ply", "a.csv"}, {.keep_going = true}).positions;
  ASSERT_EQ(positions.size(), 3 * records_.size());
  for (const int64_t row : expected(1))
    EXPECT_TRUE(row < 0 || positions[3 * row + 2] == records_[row].z) << row;
  const Record* first_of_a = &records_[700];
  EXPECT_EQ(index_for("b.csv a.csv --hide b.csv --point-size 1"),
            expected(1, [&](const Record& record) { return &record >= first_of_a; }));
}

TEST_F(IndexOut, KeepsTheFilesRowsWhenTheyAreThinned) {
  add_file("a.csv", 900);
  add_file("b.csv", 900);
  const std::vector<int64_t> index = index_for("a.csv b.csv --points 400 --point-size 1 --depth-out d.npy");
  const std::vector<float> depth = array_in<float>("d.npy");
  EXPECT_GT(std::ranges::count_if(index, [](int64_t row) { return row >= 900; }), 50);
  for (int pixel = 0; pixel < kWidth * kHeight; ++pixel) {
    ASSERT_EQ(index[pixel] < 0, depth[pixel] == 0);
    if (index[pixel] < 0) continue;
    const Record& record = records_.at(index[pixel]);
    EXPECT_EQ(record.v * kWidth + record.u, pixel);
    EXPECT_EQ(record.z, depth[pixel]);
  }
}

TEST_F(IndexOut, CoversThePixelsOfTheDepth) {
  for (const std::string look : {"", "--world-size 0.05 --point-shape round", "--projection orthographic"}) {
    succeed("render --points 30000 --size 200x150 --index-out i.npy --depth-out d.npy " + look);
    const std::vector<int64_t> index = array_in<int64_t>("i.npy");
    EXPECT_TRUE(std::ranges::equal(index, array_in<float>("d.npy"), [](int64_t row, float depth) {
      return (row >= 0) == (depth > 0);
    })) << look;
    EXPECT_GT(std::ranges::max(index), 25000);
    EXPECT_LT(std::ranges::max(index), 30000);
  }
}

TEST_F(IndexOut, NumbersAnRgbdFrameByItsDepthPixels) {
  Raster<uint16_t> depth(4, 2);
  depth.pixels = {0, 900, 65535, 1000, 1100, 0, 0, 1200};
  write_png16("depth.png", depth);
  write_png("colour.png", Image(4, 2, opaque(0x804020)));
  expect_silence("render colour.png --depth depth.png --intrinsics 4,4,1.5,0.5 --index-out i.npy");
  EXPECT_EQ(array_in<int64_t>("i.npy"), (std::vector<int64_t>{-1, 1, -1, 3, 4, -1, -1, 7}));
}

TEST_F(IndexOut, IsCheckedLikeAnyOutput) {
  expect_refusal("render three.ply --index-out i.png", 2, "ending in .npy");
  expect_refusal("render three.ply --index-out a.npy --depth-out a.npy", 2, "one file");
  expect_refusal("render --scene line --index-out i.npy", 2, "needs a cloud");
  expect_silence("render three.ply --index-out i.npy");
}

}  // namespace
}  // namespace pixelrace
