#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cstddef>

#include "cuda/os/process.hpp"

namespace pixelrace {

/// A forked process has none of its parent's threads, but any lock that one of them held in TBB. So whatever
/// Python can reach asks here first, and keeps to one core.
inline bool was_forked() { return forks_so_far > 0; }

inline std::size_t usable_cores() { return was_forked() ? 1 : tbb::this_task_arena::max_concurrency(); }

/// Calls work(begin, end) over [0, count) on all cores, in ranges of no less than about `grain`.
template <class Work>
void parallel_ranges(std::size_t count, std::size_t grain, const Work& work) {
  if (count == 0) return;
  if (was_forked()) return void(work(std::size_t{0}, count));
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
