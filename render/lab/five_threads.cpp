#include "render/lab/five_threads.hpp"

#include <algorithm>
#include <vector>

#include "cuda/device/buffer.hpp"

namespace pixelrace {
namespace {

constexpr int kOrders = 120, kRepeats = 100;

/// Each round has a pixel of its own, and its five threads are one block or five.
Outcomes count_outcomes(Backend& backend, const std::vector<uint32_t>& depths, bool across_blocks,
                        bool atomic, uint64_t seed) {
  const size_t count = depths.size(), rounds = count / kFiveThreads;
  std::vector<int32_t> pixel_of(count);
  std::vector<uint32_t> bits(count);
  for (size_t i = 0; i < count; ++i) {
    pixel_of[i] = static_cast<int32_t>(i / kFiveThreads);
    bits[i] = bits_of(static_cast<float>(depths[i]));
  }
  Buffer<int32_t> pixel(backend), lock(backend);
  Buffer<uint32_t> z(backend), depth(backend);
  Buffer<uint8_t> colour(backend), image(backend);
  Buffer<Cell> cell(backend);
  const DepthFrame frame{static_cast<int32_t>(count), pixel.reserve(count),         z.reserve(count),
                         colour.filled(3 * count, 0), static_cast<int32_t>(rounds), depth.reserve(rounds),
                         image.reserve(3 * rounds),   cell.reserve(rounds),         lock.reserve(rounds)};
  backend.upload(frame.pixel, pixel_of.data(), count * sizeof(int32_t));
  backend.upload(frame.z, bits.data(), count * sizeof(uint32_t));
  backend.run(ClearResults{{0, 0, frame.pixels, 1}, frame});
  backend.draw_fragments({.test = atomic ? test_named("atomic-depth") : kNaiveTest,
                          .frame = frame,
                          .block_size = across_blocks ? 1 : static_cast<int>(kFiveThreads),
                          .seed = seed});
  backend.download(bits.data(), frame.depth, rounds * sizeof(uint32_t));
  Outcomes outcomes;
  for (const uint32_t left : std::span(bits).first(rounds))
    ++outcomes[static_cast<uint32_t>(lesser(float_of(left), 1e6F))];
  return outcomes;
}

}  // namespace

Depths to_depths(const std::array<double, kFiveThreads>& setting) {
  Depths depths{};
  std::transform(setting.begin(), setting.end(), depths.begin(),
                 [](double depth) { return static_cast<uint32_t>(depth); });
  return depths;
}

FiveThreadResults run_five_threads(Backend& backend, const Depths& depths, uint64_t seed) {
  std::vector<uint32_t> given, all;
  std::array<size_t, kFiveThreads> order{0, 1, 2, 3, 4};
  for (int round = 0; round < kOrders * kRepeats; ++round) {
    given.insert(given.end(), depths.begin(), depths.end());
    for (const size_t thread : order) all.push_back(depths[thread]);
    std::next_permutation(order.begin(), order.end());
  }
  FiveThreadResults results{.depths = depths, .simulated = backend.abilities().simulates_races};
  for (const bool across_blocks : {false, true}) {
    const size_t i = across_blocks ? 1 : 0;
    results.given_order[i] = count_outcomes(backend, given, across_blocks, false, seed);
    results.all_orders[i] = count_outcomes(backend, all, across_blocks, false, seed);
    results.all_orders_atomic[i] = count_outcomes(backend, all, across_blocks, true, seed);
  }
  return results;
}

}  // namespace pixelrace
