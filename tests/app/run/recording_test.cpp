// A recording keeps to its budget, and says what it has left out.
#include "app/run/running.hpp"
#include "app/state/program/browser.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

/// Each of 200 launches fills so many of 256 KiB with its number. One has a race, and a buffer is too large.
const std::string kManyLaunches = R"(#include <cstdlib>
__global__ void fill(int* image, int value) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  image[i] = value;
  if (value == 77 && i == 0) image[1] = -1;
}
int main(int, char** words) {
  int *image, *large;
  cudaMalloc(&image, 256 << 10), cudaMalloc(&large, 3 << 20);
  for (int round = 1; round <= 200; ++round) fill<<<atoi(words[1]), 256>>>(image, round);
  if (atoi(words[1]) > 1) cudaMemset(large, 1, 3 << 20);
})";

class RecordingWithinABudget : public WithNvcc {
 protected:
  /// Gives the moments at which the image is kept, each of which must be right.
  static std::vector<size_t> record(const char* blocks, emu::Recording& recording) {
    write("main.cu", kManyLaunches);
    const RunListener listener{[](std::string_view /*label*/, const emu::Report& /*report*/) {},
                               [](const std::string& note) { ADD_FAILURE() << note; },
                               [](const Progress* /*launch*/) { return true; }};
    EXPECT_EQ(build_and_run({{"main.cu"}, {blocks}}, {.is_on = false}, listener, &recording).launches, 200U);
    EXPECT_LE(recording.meter.bytes(), recording.budget);
    std::vector<size_t> kept;
    for (size_t moment = 0; moment < 200; ++moment) {
      const RecordedView view = view_of(recording, arrays_of(recording).at(0), moment);
      if (!view.contents) continue;
      kept.push_back(moment);
      EXPECT_EQ(view.value_at(400, 0), moment + 1);
      EXPECT_EQ(view.fault_at(4) == BufferFault::kRaced, moment == 76);
    }
    return kept;
  }
};

TEST_F(RecordingWithinABudget, KeepsEvenlySpacedMomentsWithTheFindingsAndTheLast) {
  const auto shared = std::make_shared<emu::Recording>(true, 5 << 20);
  emu::Recording& recording = *shared;
  std::vector<size_t> kept = record("256", recording);
  // The latest ones stay until their room is needed.
  std::erase_if(kept, [](size_t moment) { return moment > 191 && moment < 199; });
  EXPECT_EQ(kept, (std::vector<size_t>{15, 31, 47, 63, 76, 79, 95, 111, 127, 143, 159, 175, 191, 199}));
  EXPECT_EQ(recording.omissions(),
            (std::vector<std::string>{"To stay within 5 MiB, the recording keeps the buffers of one moment "
                                      "in 16, of each finding's first, and of the last.",
                                      "To stay within 5 MiB, the recording leaves out 1 whole buffer."}));
  EXPECT_NE(recording.findings.at(0).race, nullptr);

  RecordingBrowser browser;
  browser.show(shared);
  browser.update();
  EXPECT_EQ(browser.moment(), 76U);
  browser.step(-1);
  EXPECT_EQ(browser.moment(), 63U);
  browser.choose_moment(41);
  EXPECT_EQ(browser.moment(), 47U);
  browser.choose_moment(0);
  browser.step(-1);
  EXPECT_EQ(browser.moment(), 15U);
}

TEST_F(RecordingWithinABudget, SharesWhatALaunchLeavesAsItWas) {
  emu::Recording recording(true, 16 << 20);
  EXPECT_EQ(record("1", recording).size(), 200U);
  EXPECT_TRUE(recording.omissions().empty());
}

}  // namespace
}  // namespace pixelrace
