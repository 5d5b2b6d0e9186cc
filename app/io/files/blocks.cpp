#include "app/io/files/blocks.hpp"

#include <algorithm>
#include <mutex>

#include "cuda/base/parallel.hpp"

namespace pixelrace {

void for_each_block(std::size_t blocks, const std::function<void(std::size_t, std::vector<char>&)>& work) {
  std::atomic<std::size_t> first_failed = blocks;
  std::exception_ptr failure;
  std::mutex mutex;
  parallel_ranges(blocks, 1, [&](std::size_t begin, std::size_t end) {
    std::vector<char> buffer;
    for (std::size_t block = begin; block < end && block < first_failed; ++block) {
      try {
        work(block, buffer);
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (block > first_failed) return;
        first_failed = block;
        failure = std::current_exception();
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void for_each_range(std::size_t points, Progress& progress,
                    const std::function<void(std::size_t, std::size_t)>& work) {
  constexpr std::size_t kRangePoints = 1 << 16;
  for_each_block(blocks_for(points, kRangePoints), [&](std::size_t block, std::vector<char>&) {
    progress.advance(0);
    work(block * kRangePoints, std::min(points, (block + 1) * kRangePoints));
  });
}

}  // namespace pixelrace
