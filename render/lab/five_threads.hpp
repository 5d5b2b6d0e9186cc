// The race at its smallest: five threads and one pixel.
#pragma once

#include <map>

#include "cuda/device/backend.hpp"

namespace pixelrace {

constexpr size_t kFiveThreads = 5;
using Depths = std::array<uint32_t, kFiveThreads>;

Depths to_depths(const std::array<double, kFiveThreads>& setting);

/// How often the pixel ended at each depth.
using Outcomes = std::map<uint32_t, uint32_t>;

struct FiveThreadResults {
  Depths depths{};
  bool simulated = false;
  /// The first of each pair has the threads in one warp, and the second in five blocks.
  std::array<Outcomes, 2> given_order, all_orders, all_orders_atomic;
};

/// Runs the naive and the atomic kernel on the given order and on all 120, many times each.
FiveThreadResults run_five_threads(Backend& backend, const Depths& depths, uint64_t seed);

}  // namespace pixelrace
