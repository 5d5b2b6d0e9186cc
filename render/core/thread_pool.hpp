#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace pixelrace {

/// Runs tasks that each take much memory, as many at once as a budget allows. Each may use all cores itself,
/// and the others fill the time in which it waits for a disk or a GPU.
class ThreadPool {
 public:
  struct Task {
    /// The task with the lowest turn starts first.
    uint64_t turn = 0;
    /// Of several failures, the one of the lowest rank is thrown, so that messages do not depend on timing.
    /// Tasks of a higher rank than a failure's are dropped.
    uint64_t rank = 0;
    size_t bytes = 0;
    std::function<void()> work;
  };

  explicit ThreadPool(size_t budget) : budget_(budget) {}

  /// Running tasks may post further tasks.
  void post(Task task);
  /// Returns once no task is left. Meanwhile it calls `look` some thirty times a second.
  void finish(const std::function<void()>& look = {});

 private:
  bool can_start() const;
  void serve();
  void fail(uint64_t rank);

  size_t budget_, bytes_in_use_ = 0, running_ = 0;
  std::multimap<uint64_t, Task> waiting_;
  std::exception_ptr failure_;
  uint64_t failed_rank_ = UINT64_MAX;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace pixelrace
