
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

constexpr const char* kXyz = "property float x\nproperty float y\nproperty float z\n";

std::string ply(const std::string& format, int count, const std::string& more = {}) {
  return "ply\nformat " + format + " 1.0\nelement vertex " + std::to_string(count) + "\n" + kXyz + more +
         "end_header\n";
}

std::string channels(const std::string& type, const std::string& prefix = {}) {
  std::string lines;
  for (const char* name : {"red\n", "green\n", "blue\n"})
    lines.append("property ").append(type).append(" ").append(prefix).append(name);
  return lines;
}

TEST(Ply, ReadsEachKindOfColour) {
  EXPECT_EQ(describe(open("a.ply", ply("ascii", 1, channels("uchar", "diffuse_")) + "1 2 3 0 1 1\n")),
            "1 2 3 #000101");
  EXPECT_EQ(describe(open("a.ply", ply("ascii", 1, channels("float")) + "1 2 3 1 0.5 0\n")), "1 2 3 #FF8000");
  EXPECT_EQ(describe(open("a.ply", ply("ascii", 1, channels("float")) + "1 2 3 200 1 0\n")), "1 2 3 #C80100");
  EXPECT_EQ(describe(open("a.ply", ply("ascii", 1, channels("ushort")) + "1 2 3 65535 256 9")),
            "1 2 3 #FF0100");
  const PointCloud splats = open(
      "a.ply",
      ply("binary_little_endian", 1,
          "property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\nproperty float f_rest_0\n") +
          pack(1.F, 2.F, 3.F, 9.F, 1.F, -9.F, 5.F));
  EXPECT_EQ(describe(splats), "1 2 3 #FFC700");
  EXPECT_EQ(splats.up, glm::dvec3(0, -1, 0));
}

TEST(Ply, DecidesOnceBetweenEightAndSixteenBits) {
  const auto point = [](uint16_t red) { return pack(1.F, 2.F, 3.F, red, uint16_t{0}, uint16_t{0}); };
  const std::string start = ply("binary_little_endian", 2, channels("ushort")) + point(0xC8);
  EXPECT_EQ(describe(open("a.ply", start + point(0xFF))), "1 2 3 #C80000; 1 2 3 #FF0000");
  EXPECT_EQ(describe(open("a.ply", start + point(0xAB00))), "1 2 3 #000000; 1 2 3 #AB0000");
}

TEST(Ply, ReadsTextRowsWithAnyLineEnd) {
  for (const char* end : {"\r\n", "\r"}) {
    std::string text;
    for (const char letter : ply("ascii", 2) + "1 2 3\n4 5 6\n3 0 1 1\n")
      letter == '\n' ? text += end : text += letter;
    EXPECT_EQ(describe(open("a.ply", text)), "1 2 3; 4 5 6");
  }
}

TEST(Ply, TakesAnyLineEndEvenBeforeDataThatBeginsWithOne) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string bytes;
    for (const char* line : {"ply", "format binary_big_endian 1.0", "element vertex 1", "property uchar z",
                             "property short y", "property int x", "end_header"})
      bytes += line + end;
    EXPECT_EQ(describe(open("a.ply", bytes + std::string("\n\xFF\xFE\0\0\1\0", 7))), "256 -2 10");
  }
}

TEST(Ply, StepsOverListsAndEarlierElements) {
  const std::string elements = std::string(
                                   " 1.0\nelement face 1\nproperty list uchar int corners\nelement vertex "
                                   "2\nproperty list uchar short seen_by\n") +
                               kXyz + "end_header\n";
  EXPECT_EQ(describe(open("a.ply", "ply\nformat ascii" + elements + "2 0 1\n1 9 1 2 3\n0 4 5 6\n")),
            "1 2 3; 4 5 6");
  EXPECT_EQ(
      describe(open("a.ply", "ply\nformat binary_little_endian" + elements +
                                 pack('\2', 0, 1, '\1', int16_t{9}, 1.F, 2.F, 3.F, '\0', 4.F, 5.F, 6.F))),
      "1 2 3; 4 5 6");
}

TEST(Ply, StepsOverBigEndianLists) {
  const std::string header =
      "ply\nformat binary_big_endian 1.0\nelement vertex 2\nproperty short x\nproperty list short uchar "
      "seen_by\nproperty short y\nproperty short z\nend_header\n";
  const std::string vertex("\0\1\0\2ab\0\3\1\0", 10);
  EXPECT_EQ(describe(open("a.ply", header + vertex + vertex)), "1 3 256; 1 3 256");
  EXPECT_TRUE(warns(open("a.ply", header + vertex + vertex.substr(0, 5)), "expected 2 points, found 1"));
  EXPECT_TRUE(
      refused("a.ply", header + patched(vertex, 2, "\xFF"), "byte 148: expected the length of the list"));
}

TEST(Ply, DropsANonFinitePointWithItsAttributes) {
  const PointCloud cloud = open("a.ply", ply("binary_little_endian", 3, "property int scalar_Intensity\n") +
                                             pack(NAN, 0.F, 0.F, 7, 1.F, 2.F, 3.F, 8, 0.F, 0.F, INFINITY, 9));
  EXPECT_EQ(describe(cloud), "1 2 3 intensity=8");
  EXPECT_EQ(cloud.skipped, 2U);
}

TEST(Ply, KeepsMapCoordinatesSteady) {
  EXPECT_EQ(describe(open("a.ply", ply("ascii", 1) + "665187.522 5648349.895 241.767\n")),
            "665187.522 5648349.895 241.767");
  const PointCloud far = open("a.ply", ply("binary_little_endian", 1) + pack(665187.5F, 0.1F, 0.F));
  EXPECT_EQ(far.origin, glm::dvec3(665187.5, 0, 0));
  EXPECT_EQ(far.points[0].y, 0.1F);
}

TEST(Ply, NamesDamage) {
  EXPECT_TRUE(refused("a.ply", ply("ascii", 2) + "1 2 3\n4 five 6\n",
                      "line 9, column 2 (y): expected a number, found \"five\""));
  EXPECT_TRUE(
      refused("a.ply", ply("ascii", 1, channels("uchar")) + "1 2 3 300 0 0\n", "line 11, column 4 (red)"));
  EXPECT_TRUE(refused("a.ply", ply("ascii", -1), "line 3: expected \"element NAME COUNT\""));
  EXPECT_TRUE(refused("a.ply", ply("binary_little_endian", 2000000000), "cut short"));
  EXPECT_TRUE(
      refused("a.ply", "ply\ncomment " + std::string(1 << 20, 'a'), "expected end_header within the 1 MiB"));
  EXPECT_EQ(open("a.ply", ply("ascii", 0)).size(), 0U);
}

}  // namespace
}  // namespace pixelrace
