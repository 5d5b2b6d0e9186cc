#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <cstddef>

namespace pixelrace {

/// Calls work(begin, end) over [0, count) on all cores, in ranges of no less than about `grain`.
template <class Work>
void parallel_ranges(std::size_t count, std::size_t grain, const Work& work) {
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, grain),
                    [&](const tbb::blocked_range<std::size_t>& range) { work(range.begin(), range.end()); });
}

template <class Work>
void parallel_each(std::size_t count, std::size_t grain, const Work& work) {
  parallel_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) work(i);
  });
}

}  // namespace pixelrace
