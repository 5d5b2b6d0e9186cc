#include <fstream>
#include "tests/app/io/support.hpp"

#include <sys/resource.h>

#include "app/io/cloud_file.hpp"
#include "app/io/formats.hpp"
#include "app/loading/totals.hpp"

namespace pixelrace {
namespace {

TEST(Loading, NamesWhatIsNoCloud) {
  EXPECT_TRUE(refused("{0}.rcp", "PK", "expected PLY, PCD"));
  EXPECT_TRUE(refused("a.ply", "", "expected a point cloud, found an empty file"));
  EXPECT_TRUE(fails_with([] { open({{scratch("absent.ply")}}); }, "absent.ply: cannot open it"));
  EXPECT_TRUE(is_cloud_file("SCAN.LAZ"));
}

TEST(Loading, CanBeCancelled) {
  Progress progress;
  progress.cancel();
  EXPECT_THROW(load_cloud({{save("a.xyz", "1 2 3\n")}}, {}, progress), Cancelled);
}

TEST(Loading, KeepsToTheFileThatItOpenedWhenAnotherTakesItsName) {
  Progress progress;
  const auto file = std::make_shared<CloudFile>(save("a.xyz", "1 2 3\n"), ReadOptions(), progress);
  std::filesystem::rename(save("b.xyz", "7 8 9\n"), scratch("a.xyz"));
  EXPECT_EQ(describe(file->pieces({}).read(0, progress)), "1 2 3");
}

TEST(Loading, RefusesAFileThatWasWrittenToMeanwhile) {
  const InputFile file(save("a.xyz", "1 2 3\n"));
  std::ofstream(file.path(), std::ios::app) << "4 5 6\n";
  EXPECT_TRUE(fails_with([&] { file.check_unchanged(); }, "changed while it was being read"));
}

TEST(Loading, TakesMoreFilesThanMayBeOpenAtOnce) {
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit few{40, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &few);
  EXPECT_EQ(open({std::vector(1000, save("a.xyz", "1 2 3\n"))}).size(), 1000U);
  setrlimit(RLIMIT_NOFILE, &usual);
}

TEST(Loading, KnowsWhenPointsAreMissing) {
  const auto is_partial = [](const std::vector<std::filesystem::path>& files) {
    Progress progress;
    const bool loaded = load_cloud({files}, {}, progress)->is_partial;
    EXPECT_EQ(total_up({files}, progress).summary.is_partial, loaded);
    return loaded;
  };
  LasFile las;
  for (int i = 0; i < 3; ++i) las.add_point(i, 0, 0);
  const std::string two = pack(1.F, 2.F, 3.F, 4.F, 5.F, 6.F);
  const std::string vertices =
      " 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n";
  const std::map<std::string, std::string> files = {
      {"a.las", las.bytes()},
      {"a.ply", "ply\nformat binary_little_endian" + vertices + "end_header\n" + two},
      {"b.ply", "ply\nformat ascii" + vertices + "end_header\n1 2 3\n4 5 6\n"},
      {"a.pcd", "FIELDS x y z\nPOINTS 2\nDATA binary\n" + two},
      {"a.bin", two + pack(7.F, 0.5F)},
      {"a.xyz", "1 2 3\n4 5 6\n"},
      {"a.asc", "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n"}};
  const std::filesystem::path whole = save("whole.xyz", "1 2 3\nnan 0 0\n");
  for (const auto& [name, bytes] : files) {
    EXPECT_FALSE(is_partial({whole, save(name, bytes)})) << name;
    const std::filesystem::path cut = save(name, bytes.substr(0, bytes.size() - 3));
    EXPECT_TRUE(is_partial({cut})) << name;
    EXPECT_TRUE(is_partial({whole, cut})) << name;
  }
  EXPECT_TRUE(is_partial({whole, save("empty.las", "")}));
}

}  // namespace
}  // namespace pixelrace
