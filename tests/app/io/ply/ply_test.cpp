extern "C" {
#include <lzf.h>
}

#include <fmt/format.h>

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

TEST(Pcd, PassesOverPaddingAndDescriptors) {
  const std::string header =
      "FIELDS x _ y z _ none histogram rgb\nSIZE 4 1 4 4 1 4 4 4\nTYPE F U F F U F F I\nCOUNT 1 2 1 1 1 0 2 "
      "1\nWIDTH 1\nDATA ";
  EXPECT_EQ(describe(open(
                "a.pcd", header + "binary\n" + pack(1.F, '\0', '\0', 2.F, 3.F, '\0', 8.F, 9.F, 0xFF102030U))),
            "1 2 3 #102030");
  EXPECT_EQ(describe(open("a.pcd", header + "ascii\n1 0 0 2 3 0 8 9 -15720400\n")), "1 2 3 #102030");
}

TEST(Pcd, TakesTheBitsOfAFloatColour) {
  EXPECT_EQ(
      describe(open("a.pcd", "FIELDS x y z rgb\nPOINTS 2\nDATA ascii\n1 2 3 4210752\n1 2 3 2.3418052e-38\n")),
      "1 2 3 #808080; 1 2 3 #FF0000");
  EXPECT_EQ(describe(open("a.pcd", "FIELDS x y z rgb\nPOINTS 1\nDATA ascii\n1 2 3 4279246896\n")),
            "1 2 3 #102030");
}

TEST(Pcd, TakesAFloatWhereAnIntegerColourWasDeclared) {
  const PointCloud cloud =
      open("a.pcd",
           "FIELDS x y z rgba\nTYPE F F F U\nPOINTS 2\nDATA ascii\nnan nan nan nan\n1 2 3 2.3418052e-38\n");
  EXPECT_EQ(describe(cloud), "1 2 3 #FF0000");
  EXPECT_EQ(cloud.skipped, 1U);
}

TEST(Pcd, ReadsAPackedColourOfAnyType) {
  for (const char* name : {"rgb", "rgba"}) {
    for (const char* type : {"F", "U", "I"}) {
      const std::string header =
          fmt::format("FIELDS x y z {}\nTYPE F F F {}\nPOINTS 1\nDATA binary\n", name, type);
      EXPECT_EQ(describe(open("a.pcd", header + pack(1.F, 2.F, 3.F, 0xFF902030U))), "1 2 3 #902030")
          << header;
    }
  }
}

std::string lzf_block(const std::string& columns) {
  std::string packed(2 * columns.size() + 16, '\0');
  packed.resize(lzf_compress(columns.data(), columns.size(), packed.data(), packed.size()));
  return pack(uint32_t(packed.size()), uint32_t(columns.size())) + packed;
}

TEST(Pcd, UnpacksDataWithOrWithoutItsPadding) {
  const std::string header =
      "FIELDS x y z _ label\nSIZE 4 4 4 1 2\nTYPE F F F U U\nCOUNT 1 1 1 2 1\nPOINTS 2\nDATA "
      "binary_compressed\n";
  for (const char* padding : {"", "...."}) {
    const std::string columns = pack(1.F, 4.F, 2.F, 5.F, 3.F, 6.F) + padding + pack(uint16_t{7}, uint16_t{8});
    EXPECT_EQ(describe(open("a.pcd", header + lzf_block(columns))), "1 2 3 label=7; 4 5 6 label=8");
  }
}

TEST(Pcd, UnpacksAnOrganisedCompressedFrame) {
  const std::string columns = pack(1.F, NAN, 3.F, 4.F, 5.F, NAN, 7.F, 8.F, 9.F, NAN, 11.F, 12.F);
  const std::string packed = lzf_block(columns);
  const std::string header = "FIELDS x y z\nWIDTH 2\nHEIGHT 2\nDATA binary_compressed\n";
  const PointCloud cloud = open("a.pcd", header + packed);
  EXPECT_EQ(describe(cloud), "1 5 9; 3 7 11; 4 8 12");
  EXPECT_EQ(cloud.skipped, 1U);
  EXPECT_TRUE(cloud.in_camera_frame);
  EXPECT_TRUE(refused("a.pcd", header + packed.substr(0, packed.size() - 1), "cut short"));
  EXPECT_TRUE(refused("a.pcd", header + patched(packed, 8, "\xFF"), "byte 61: expected LZF data"));
}

TEST(LidarSweep, HasFourOrFiveFloatsByItsName) {
  EXPECT_EQ(describe(open("a.bin", pack(1.F, 2.F, 3.F, .5F))), "1 2 3 intensity=0.5");
  const std::string five = pack(1.5F, 2.F, 3.F, 9.F, 31.F);
  EXPECT_EQ(describe(open("a.pcd.bin", five)), "1.5 2 3 intensity=9 ring=31");
  EXPECT_TRUE(warns(open("a.bin", five), "looks like five"));
  EXPECT_EQ(describe(open("a.bin", five, "x,y,z,_,laser")), "1.5 2 3 laser=31");
}

TEST(Loading, NamesWhatIsNoCloud) {
  EXPECT_TRUE(refused("{0}.e57", "ASTM-E57", "expected PLY, PCD"));
  EXPECT_TRUE(refused("a.ply", "", "expected a point cloud, found an empty file"));
  EXPECT_TRUE(fails_with([] { open({{scratch("absent.ply")}}); }, "absent.ply: cannot open it"));
  EXPECT_TRUE(is_cloud_file("SCAN.LAZ"));
}

TEST(Loading, CanBeCancelled) {
  Progress progress;
  progress.cancel();
  EXPECT_THROW(load_cloud({{save("a.xyz", "1 2 3\n")}}, progress), Cancelled);
}

}  // namespace
}  // namespace pixelrace
