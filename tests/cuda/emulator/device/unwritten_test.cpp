// The sets of bytes that are kept page by page, against plain lists.
#include <gtest/gtest.h>

#include <span>
#include "cuda/base/random.hpp"

#include "cuda/emulator/checks/footprint.hpp"

namespace pixelrace::emu {
namespace {

TEST(UnwrittenBytes, AgreeWithAListOfEachByte) {
  constexpr uint32_t kBytes = 3 * UnwrittenBytes::kPageBytes + 100;
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    UnwrittenBytes shadow(kBytes);
    std::vector<Unwritten> expected(kBytes, {UINT8_MAX, 0});
    for (int step = 0; step < 30; ++step) {
      const size_t first =
          random.below(2) == 0 ? random.below(kBytes - 8) : random.below(3) * UnwrittenBytes::kPageBytes;
      const size_t count = random.below(kBytes - first), kind = random.below(4);
      const std::span<Unwritten> part = std::span(expected).subspan(first, count);
      if (kind == 0) {
        shadow.mark_written(first, count);
        std::ranges::fill(part, Unwritten());
      } else if (kind == 1) {
        shadow.mark_never_written(first, count);
        std::ranges::fill(part, Unwritten{UINT8_MAX, 0});
      } else if (kind == 2) {
        shadow.copy(UnwrittenBytes(shadow), 0, first, count);
        std::ranges::copy(std::vector(expected.begin(), expected.begin() + count), part.begin());
      } else {
        shadow.write(first, {0x0F00, 7}, 2);
        expected[first] = {};
        expected[first + 1] = {0x0F, 7};
      }
      const auto unwritten = std::find_if(expected.begin() + first, expected.end(),
                                          [](Unwritten byte) { return byte.bits != 0; });
      ASSERT_EQ(shadow.find(first, kBytes), static_cast<size_t>(unwritten - expected.begin()));
    }
    size_t differing = 0;
    for (size_t at = 0; at < kBytes; ++at) {
      const Unwritten found = shadow.read(at, 1);
      differing += found.bits != expected[at].bits || found.origin != expected[at].origin ? 1 : 0;
    }
    EXPECT_EQ(differing, 0U) << "round " << round;
  }
}

TEST(Footprints, KeepEachByteAcrossPages) {
  Footprint footprint;
  footprint.add(2, 4090, 4096 + 6 + 70, Touch::kWrite);
  ASSERT_EQ(footprint.pages().size(), 3U);
  PageBytes& last = footprint.pages().rbegin()->second;
  EXPECT_EQ(footprint.pages().begin()->second.first_shared_with({0, PageBytes::kBytes}), 4090U);
  EXPECT_EQ(last.first_shared_with({69, 9}), 69U);
  EXPECT_EQ(last.first_shared_with({70, 9}), std::nullopt);
  EXPECT_TRUE(last.remove({0, 69}));
  EXPECT_FALSE(last.contains(68));
  EXPECT_FALSE(last.remove({69, 1}));
}

}  // namespace
}  // namespace pixelrace::emu
