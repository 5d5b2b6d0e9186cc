#include <fmt/format.h>

#include <random>

#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

TEST(Text, GivesTheSamePointsHoweverItWasSaved) {
  for (const char* text : {"1.5 2 -3\n4 5.25 6\n",
                           "1.5 2 -3\r\n4 5.25 6",
                           "1.5 2 -3\r4 5.25 6\r",
                           "  1.5 \t2  -3 \n\n\t4 5.25\t6\n\x1A",
                           "1.5\t2\t-3\t\n4\t5.25\t6\t\n",
                           "1.5, 2 ,-3\n,,\n+4,525e-2,6.\n",
                           "1,5;2;-3\n4;5,25;6\n",
                           "1,5 2 -3\n4 5,25 6\n",
                           "\"1,5\",\"2\",\"-3\"\n\"4\",\"5,25\",\"6\"\n",
                           "\xEF\xBB\xBF\"Z\",\"x\",\"Y\"\n-3,1.5,2\n6,4,5.25\n",
                           "//X Y Z\n2\n1.5 2 -3\n4 5.25 6\n",
                           "# y, x, z\n2 1.5 -3\n5.25 4 6 # last\n",
                           "Survey of 12 March 2024\n\n1.5 2 -3\n4 5.25 6\n",
                           "sep=;\nNorthing (m);Easting (m);Elevation (m)\n2;1,5;-3\n5,25;4;6\n",
                           "X [m] Y [m] Z [m]\n1.5 2 -3\n4 5.25 6\n",
                           "x,y,z\nm,-,m\n1.5,2,-3\nx,y,z\n4,5.25,6\n",
                           "P1,1.5,2,-3,\"kerb, north\"\nP2,4,5.25,6\n",
                           ",1.5,2,-3\n,4,5.25,6\n",
                           "1.5, 2 -3\n4, 5.25 6\n",
                           "Points_m_XYZ:2,Points_m_XYZ:0,Points_m_XYZ:1\n-3,1.5,2\n6,4,5.25\n"}) {
    const PointCloud cloud = open("a.csv", text);
    EXPECT_EQ(describe(cloud), "1.5 2 -3; 4 5.25 6") << text;
    EXPECT_EQ(cloud.warnings, std::vector<std::string>()) << text;
  }
}

TEST(Text, GoesByManyEndings) {
  for (const char* name : {"a.xyz", "a.TXT", "a.csv", "a.tsv", "a.asc", "a.pts"}) {
    EXPECT_EQ(describe(open(name, "1 2 3")), "1 2 3") << name;
  }
  EXPECT_EQ(describe(open("a.dat", "1 2 3", "z,y,x")), "3 2 1");
}

TEST(Text, TellsColoursFromNormalsAndIntensity) {
  EXPECT_EQ(describe(open("a.xyz", "1 2 3 0.5\n")), "1 2 3 intensity=0.5");
  EXPECT_EQ(describe(open("a.xyz", "1 2 3 16 32 48\n")), "1 2 3 #102030");
  EXPECT_EQ(describe(open("a.xyz", "1 2 3 1.0 1.0 0.5\n")), "1 2 3 #FFFF80");
  EXPECT_EQ(describe(open("a.xyz", "1 2 3 0 -0.6 0.8\n")), "1 2 3 nx=0 ny=-0.6 nz=0.8");
  EXPECT_EQ(describe(open("a.xyz", "1 2 3 16 32 48 0 0 -1\n")), "1 2 3 #102030 nx=0 ny=0 nz=-1");
  EXPECT_EQ(describe(open("a.xyz", "1 2 3 16 32 48 0.25\n")), "1 2 3 #102030 intensity=0.25");
}

TEST(Text, SaysWhereColumnsAreAmbiguous) {
  EXPECT_TRUE(warns(open("a.xyz", "1 2 3 16 32 48 64\n"), "--columns"));
  EXPECT_TRUE(warns(open("a.xyz", "1 2 3 0 0 1\n"), "normals or colours"));
  EXPECT_TRUE(warns(open("a.csv", "u,v,w\n1,2,3\n"), "line 1 does not name x, y and z"));
  EXPECT_TRUE(warns(open("a.csv", "x,y,z,angle\n1,2,3,(15)\n"), "column 4, \"angle\", is left out"));
  EXPECT_TRUE(refused("a.txt", "X Y Z Return Number\n1 2 3 4\n",
                      "line 2: expected the 5 values that the header names"));
  const std::string numbered = "1 0.5 2 7.5\n2 1.5 2 7.5\n3 2.5 2 7.5\n";
  EXPECT_TRUE(refused("a.xyz", numbered, "the first column is ambiguous"));
  EXPECT_EQ(describe(open("a.xyz", numbered, "_,y,x,z")), "2 0.5 7.5; 2 1.5 7.5; 2 2.5 7.5");
  EXPECT_THROW(open("a.xyz", numbered, "x,y"), UsageError);
}

TEST(Text, JoinsTheScansOfAPts) {
  const std::string scans = "1\n1 2 3 9 16 32 48\n2\n4 5 6 8 0 0 255\n";
  const PointCloud cloud = open("a.pts", scans + "7 8 9 7 255 0 0");
  EXPECT_EQ(describe(cloud),
            "1 2 3 #102030 intensity=9; 4 5 6 #0000FF intensity=8; 7 8 9 #FF0000 intensity=7");
  EXPECT_TRUE(cloud.warnings.empty());
  EXPECT_TRUE(warns(open("a.pts", scans), "expected 3 points, found 2"));
}

TEST(Text, SkipsPointsThatLackACoordinate) {
  const PointCloud cloud = open("a.csv", "x,y,z,class\n1,,3,1\nNaN,2,3,2\n1,2,NA,3\n1,2,1e999,4\n1,2,3,\n");
  EXPECT_EQ(describe(cloud), "1 2 3 classification=nan");
  EXPECT_EQ(cloud.skipped, 4U);
}

TEST(Text, DoesNotTakeASpreadsheetsErrorForAComment) {
  const PointCloud cloud = open("a.csv", "#DIV/0!,2,3\n#N/A,2,3\n1,#NAME?,3\n#NOTE,2,3\n4,5,6\n");
  EXPECT_EQ(describe(cloud), "4 5 6");
  EXPECT_EQ(cloud.skipped, 3U);
}

TEST(Text, RoundsNumbersOfAnyLengthCorrectly) {
  std::mt19937 random(1);
  const auto digits = [&](size_t count) {
    std::string text(count, '0');
    for (char& digit : text) digit = char('0' + random() % 10);
    return text;
  };
  std::string text = "x y z value\n";
  std::vector<double> expected;
  for (size_t whole = 1; whole <= 20; ++whole) {
    for (size_t decimals = 0; decimals <= 20; ++decimals) {
      for (const char* exponent : {"", "e-7"}) {
        std::string number(random() % 2, '-');
        number.append(digits(whole))
            .append(decimals > 0 ? "." : "")
            .append(digits(decimals))
            .append(exponent);
        expected.push_back(std::stod(number));
        text += fmt::format("1 2 3 {}\n", number);
      }
    }
  }
  const PointCloud cloud = open("a.xyz", text);
  ASSERT_EQ(cloud.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_EQ(cloud.attributes.at(0)[i], expected[i]) << i;
}

TEST(Text, StoresMillimetresAsWholeSteps) {
  const PointCloud cloud = open("a.xyz", "500000.001 4000000.5 10\n500000.004 4000000.5 10\n");
  EXPECT_EQ(cloud.scale, glm::dvec3(0.001));
  EXPECT_EQ(cloud.points[1].x - cloud.points[0].x, 3);
  EXPECT_TRUE(cloud.remainders.empty());
}

TEST(Text, NamesDamage) {
  EXPECT_TRUE(refused("a.xyz", "1 two 3\n4 5 6\n", "line 1, column 2 (y)"));
  EXPECT_TRUE(refused("a.xyz", "1 2 3\n\n4 5\n7 8 9\n", "line 3: expected 3 values, found 2"));
  EXPECT_TRUE(refused("a.csv", "x,y,z\n1,5,2,5,3,5\n", "line 2: expected 3 values, found 6"));
  EXPECT_TRUE(refused("a.csv", "x;y;z\n1.234,5;2,5;3\n",
                      "line 2, column 1 (x): expected a number with no thousands"));
  EXPECT_TRUE(refused("a.csv", "x;y;z\n1.234,5;2,5;3\n1,5;2,5;3\n",
                      "line 2, column 1 (x): expected a number with a decimal comma and no thousands"));
  EXPECT_TRUE(refused("a.csv",
                      std::string("\xFF\xFE"
                                  "1\0 \0",
                                  6),
                      "line 1: expected UTF-8"));
  EXPECT_TRUE(refused("a.xyz", "1 2 3\n" + std::string(3 << 20, '1'),
                      "byte 524287: expected lines of at most 1 MiB"));
  EXPECT_TRUE(warns(open("a.xyz", "1 2 3\n4 5"), "line 2 is incomplete"));
}

TEST(Text, BlamesTheFirstBadLineOfALongFile) {
  std::string text;
  for (int line = 1; line <= 200000; ++line)
    text += line >= 90000 && line % 10000 == 0 ? "1 2 oops\n" : "1.25 2.5 3\n";
  EXPECT_TRUE(refused("a.xyz", text, "line 90000, column 3"));
}

}  // namespace
}  // namespace pixelrace
