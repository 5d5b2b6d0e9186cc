// The files' ending is in upper case, which also keeps their fuzzing seeds apart from those of NVIDIA's PTX.
#include <fmt/format.h>

#include "app/io/folders.hpp"
#include "app/io/ptx/assembly.hpp"
#include "app/io/ptx/scans.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

constexpr const char* kUnmoved = "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n";
/// A quarter turn takes x to y, and the scanner stands at map coordinates.
constexpr const char* kTurned = "0 1 0 0\n-1 0 0 0\n0 0 1 0\n500000.125 5400000.001 200 1\n";
constexpr const char* kAssembly = "// Made by nvcc\n.version 8.0\n.target sm_80\n";

/// The scanner's own position is a decoy, since only the matrix counts.
std::string ptx_header(uint64_t columns, uint64_t rows, const char* matrix = kUnmoved) {
  return fmt::format("{}\n{}\n7 8 9\n1 0 0\n0 1 0\n0 0 1\n{}", columns, rows, matrix);
}

std::string two_scans() {
  return ptx_header(2, 2) + "0 0 0 0.5\n1 2 3 0.25 255 128 0\n0.000 -0.000 0.000 0.5 0 0 0\n0 0 1 1 1 2 3\n" +
         ptx_header(1, 2, kTurned) + "1.001 2 3 0.75 9 9 9\n0 0 0 0.5 0 0 0\n";
}

constexpr const char* kTwoScans =
    "1 2 3 #FF8000 intensity=0.25; 0 0 1 #010203 intensity=1; 499998.125 5400001.002 203 #090909 "
    "intensity=0.75";

std::string with_each(const std::string& text, char letter, const std::string& replacement) {
  std::string changed;
  for (const char one : text) changed += one == letter ? replacement : std::string(1, one);
  return changed;
}

TEST(Ptx, PlacesEachScanByItsMatrixAndSkipsEmptyCells) {
  Progress progress;
  const LoadRequest request{{save("a.PTX", two_scans())}};
  const CloudPtr cloud = load_cloud(request, {}, progress);
  ASSERT_EQ(cloud->layers.size(), 2U);
  EXPECT_EQ(cloud->names[1].label, "a.PTX#2");
  EXPECT_EQ(cloud->format, "PTX, 2 scans");
  EXPECT_EQ(cloud->skipped, 3U);
  EXPECT_EQ(cloud->crs.horizontal, metre());
  EXPECT_TRUE(cloud->warnings.empty());
  EXPECT_EQ(describe(open(request)), kTwoScans);
}

TEST(Ptx, ReadsTheSameHoweverItWasSaved) {
  const std::string clean = two_scans();
  for (const std::string& text :
       {"\xEF\xBB\xBF" + with_each(clean, '\n', "\r\n"), with_each(clean, '\n', "\r"),
        with_each(clean, ' ', "\t"), with_each(clean, '\n', " \n\n"), with_each(clean, '.', ","),
        clean.substr(0, clean.size() - 1), clean + "\n \r\n\x1A"}) {
    const PointCloud cloud = open("a.PTX", text);
    EXPECT_EQ(describe(cloud), kTwoScans) << text;
    EXPECT_TRUE(cloud.warnings.empty()) << text;
  }
}

TEST(Ptx, TakesScansWithoutColourIntensityOrCells) {
  EXPECT_EQ(describe(open("a.PTX", ptx_header(1, 1) + "1 2 3 0.5")), "1 2 3 intensity=0.5");
  EXPECT_EQ(describe(open("a.PTX", ptx_header(0, 0) + ptx_header(1, 1) + "1 2 3\n")), "1 2 3");
}

TEST(Ptx, FindsScansThatBeginAndEndWithinBlocks) {
  constexpr int kCells = 40'000;
  std::string text;
  for (int scan = 0; scan < 3; ++scan) {
    text += ptx_header(200, kCells / 200);
    for (int cell = 0; cell < kCells; ++cell) text += fmt::format("{} {} 1.000000 0.500000\n", cell, scan);
  }
  const fs::path file = save("a.PTX", text);
  const PointCloud cloud = open({{file}});
  ASSERT_EQ(cloud.size(), 3U * kCells);
  for (int i = 0; i < 3 * kCells; ++i)
    ASSERT_EQ(cloud.position(i), glm::dvec3(glm::ivec3(i % kCells, i / kCells, 1)));
  const PointCloud first = open_in_pieces(file, 5000);
  ASSERT_EQ(first.size(), size_t{kCells});
  for (int i = 0; i < kCells; ++i) ASSERT_EQ(first.position(i).x, i);
  EXPECT_TRUE(
      warns(open("a.PTX", text.replace(text.size() - 9, 3, "odd")), "line 120030: expected cell 40000"));

  Progress progress;
  progress.cancel();
  EXPECT_THROW(leica::find_scans(file, progress), Cancelled);
}

TEST(Ptx, KeepsTheWholePointsOfAFileThatIsCutShort) {
  const std::string one = ptx_header(1, 1) + "1 2 3 0.5\n";
  for (const auto& [text, warning] :
       {std::pair{ptx_header(1, 3) + "1 2 3 0.5\n4 5 6 0.", "expected 3 points, found 1"},
        {ptx_header(1, 2) + "1 2 3 0.5\n4 5", "expected 2 points, found 1"},
        {ptx_header(60'000, 60'000) + "1 2 3 0.5\n", "expected 3600000000 points, found 1"},
        {one + "5\n5\n0 0", "in the header of its last scan"},
        {one + ptx_header(5, 5), "Its scan 2 is left out"}}) {
    const PointCloud cloud = open("a.PTX", text);
    EXPECT_EQ(describe(cloud), "1 2 3 intensity=0.5") << text;
    EXPECT_TRUE(warns(cloud, warning));
  }
}

TEST(Ptx, NamesTheLineOfABadHeaderOrCell) {
  for (const auto& [text, message] :
       {std::pair<std::string, const char*>{"2\n2\n0 0 0\n",
                                            "line 4: expected the ten lines of a PTX header"},
        {"1 2 3\n", "line 1: expected a PTX scan's number of columns"},
        {"2\n-2\n", "line 2: expected a PTX scan's number of rows"},
        {"1e30\n", "line 1: expected a PTX scan's number of columns"},
        {ptx_header(1 << 30, 1 << 30), "line 2: expected a number of rows that gives"},
        {ptx_header(1, 1, "1 0 0 5\n"), "line 7: expected a row that ends in 0"},
        {ptx_header(1, 1, "1 0 nan 0\n"), "line 7: expected the 4 numbers"},
        {ptx_header(1, 1, "0 0 0 0\n0 0 0 0\n0 0 0 0\n"), "line 9: expected a matrix that does not flatten"},
        {ptx_header(1, 2) + "1 2 3 1 4 5 6\n1 2 3 1\n", "line 12: expected cell 2 of the scan's 2"},
        {ptx_header(1, 1) + "1 2 3 1\n1 2 3 1\n", "line 12: expected another scan's number of columns"}})
    EXPECT_TRUE(refused("a.PTX", text, message)) << text;
}

TEST(Ptx, IsToldFromNvidiasAssembly) {
  EXPECT_TRUE(refused("a.ptx", kAssembly, "expected a Leica PTX scan, found NVIDIA's PTX assembly"));
  fs::create_directory(scratch("both"));
  const fs::path scan = save("both/scan.PTX", two_scans()), kernel = save("both/kernel.ptx", kAssembly);
  EXPECT_EQ(with_folders_opened({scratch("both")}, Progress()), std::vector<std::string>{scan});
  EXPECT_TRUE(fails_with([&] { refuse_ptx_as_source(scan); }, "Leica PTX scan"));
  EXPECT_TRUE(fails_with([&] { refuse_ptx_as_source(kernel); }, "NVIDIA's PTX assembly"));
}

}  // namespace
}  // namespace pixelrace
