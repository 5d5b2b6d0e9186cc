#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "cuda/base/basics.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

/// Small enough to stay in a core's own cache while it is decoded field by field.
constexpr std::size_t kBlockBytes = std::size_t{1} << 19;

/// Runs the blocks on all cores, lending each a buffer. If several fail, the earliest one's exception is
/// thrown, so that messages do not depend on the threads.
void for_each_block(std::size_t blocks, const std::function<void(std::size_t, std::vector<char>&)>& work);

/// Calls `work(begin, end)` on all cores, for ranges that cover the points.
void for_each_range(std::size_t points, Progress& progress,
                    const std::function<void(std::size_t, std::size_t)>& work);

/// Whether `test(index)` is true of every point.
template <class Test>
bool holds_for_all(std::size_t count, Progress& progress, Test test) {
  std::atomic<bool> holds = true;
  for_each_range(count, progress, [&](std::size_t begin, std::size_t end) {
    if (!holds) return;
    for (std::size_t i = begin; i < end; ++i) {
      if (test(i)) continue;
      holds = false;
      return;
    }
  });
  return holds;
}

}  // namespace pixelrace
