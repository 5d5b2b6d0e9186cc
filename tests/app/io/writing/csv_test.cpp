#include <fmt/format.h>

#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

/// Writes all the points of the files, and gives the text.
std::string as_csv(const std::vector<fs::path>& files) {
  Progress progress;
  const LoadRequest request{files};
  const ModelPtr model = prepare(load_cloud(request, {}, progress), ModelRequest(Scene()), progress);
  return contents(
      write_shown_points(request, *model, {scratch("out.csv"), IfTaken::kReplace}, progress).path);
}

fs::path binary_ply(const std::string& properties, const std::string& record) {
  return save("in.ply", "ply\nformat binary_little_endian 1.0\nelement vertex 1\n" + properties +
                            "end_header\n" + record);
}

TEST(CsvOutput, GivesAGridItsOwnDecimalsAndReadsBack) {
  LasFile las{2, 2};
  std::string expected = "x,y,z,red,green,blue,intensity,classification\n";
  // Hundredths such as 0.07 and 0.57 come out of the multiplication with a tail of digits.
  for (int step = 1; step < 30'000; step += 2) {
    las.add_point(step, -step, step, 65535);
    expected += fmt::format("{}.{:02},{}.{:02},{}.{:02},65535,0,0,700,2\n", 500'000 + step / 100, step % 100,
                            3'999'999 - step / 100, 100 - step % 100, step / 100, step % 100);
  }
  const fs::path file = save("in.las", las.bytes());
  EXPECT_TRUE(as_csv({file}) == expected);
  EXPECT_TRUE(describe(open({{scratch("out.csv")}})) == describe(open({{file}})));
}

TEST(CsvOutput, KeepsEveryDigitThatMeansSomething) {
  EXPECT_EQ(as_csv({binary_ply("property float x\nproperty float y\nproperty float z\nproperty double time\n"
                               "property uint64 stamp\nproperty float gap\nproperty float score\n",
                               pack(0.1F, 431040.3125F, -0.0F, 0.1 + 0.2, UINT64_MAX, NAN, 0.7F))}),
            "x,y,z,time,stamp,gap,score\n0.1,431040.3125,0,0.30000000000000004,18446744073709551615,,0.7\n");
}

TEST(CsvOutput, LeavesCellsEmptyWhereAFileLacksTheField) {
  EXPECT_EQ(as_csv({save("a.csv", "x,y,z,r,g,b\n1,2,3,1,0.5,0\n"), save("b.csv", "x,y,z,age\n4,5,6,7\n")}),
            "x,y,z,red,green,blue,age\n1,2,3,255,128,0,\n4,5,6,255,255,255,7\n");
  EXPECT_EQ(describe(open({{scratch("out.csv")}})), "1 2 3 #FF8000 age=nan; 4 5 6 #FFFFFF age=7");
}

TEST(CsvOutput, KeepsNamesAsText) {
  EXPECT_EQ(as_csv({save("a.tsv", "x\ty\tz\t=1+2\t@sum\ta,b\t6\" pipe\tX\n1\t2\t3\t4\t5\t6\t7\t8\n")}),
            "x,y,z,\"'=1+2\",\"'@sum\",\"a,b\",\"6\"\" pipe\",source_X\n1,2,3,4,5,6,7,8\n");
  EXPECT_EQ(open({{scratch("out.csv")}}).attributes.size(), 5U);
}

TEST(CsvOutput, SaysWhenXAndYAreDegrees) {
  EXPECT_EQ(as_csv({save("a.csv", "lat,lon,alt\n47.1234567,8.5,400\n")}),
            "longitude,latitude,z\n8.5,47.1234567,400\n");
}

}  // namespace
}  // namespace pixelrace
