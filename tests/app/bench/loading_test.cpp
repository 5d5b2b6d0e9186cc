#include "app/bench/loading.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using LoadBenchmark = InScratchFolder;

TEST_F(LoadBenchmark, LoadsFourFormatsAndTidiesUp) {
  std::filesystem::create_directory("bench");
  const std::vector<LoadTiming> timings = time_loading(1000, "bench");
  ASSERT_EQ(timings.size(), 4U);
  for (const LoadTiming& timing : timings) EXPECT_EQ(timing.points, 1000U);
  EXPECT_EQ(timings[2].file_bytes, 26227U);
  EXPECT_TRUE(std::filesystem::is_empty("bench"));
}

}  // namespace
}  // namespace pixelrace
