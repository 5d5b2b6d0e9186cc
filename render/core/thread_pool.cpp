#include "render/core/thread_pool.hpp"

#include <tbb/task_arena.h>

#include <algorithm>

#include "cuda/base/progress.hpp"

namespace pixelrace {

void ThreadPool::post(Task task) {
  const std::lock_guard lock(mutex_);
  if (task.rank < failed_rank_) waiting_.emplace(task.turn, std::move(task));
  changed_.notify_all();
}

bool ThreadPool::can_start() const {
  return !waiting_.empty() && (running_ == 0 || bytes_in_use_ + waiting_.begin()->second.bytes <= budget_);
}

void ThreadPool::fail(uint64_t rank) {
  const std::lock_guard lock(mutex_);
  if (rank >= failed_rank_) return;
  failure_ = std::current_exception();
  failed_rank_ = rank;
  std::erase_if(waiting_, [rank](const auto& entry) { return entry.second.rank >= rank; });
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return can_start() || running_ == 0; });
    if (waiting_.empty()) return;
    Task task = std::move(waiting_.extract(waiting_.begin()).mapped());
    ++running_;
    bytes_in_use_ += task.bytes;
    changed_.notify_all();
    lock.unlock();
    try {
      task.work();
    } catch (...) {
      fail(task.rank);
    }
    task.work = nullptr;
    lock.lock();
    --running_;
    bytes_in_use_ -= task.bytes;
    changed_.notify_all();
  }
}

void ThreadPool::finish(const std::function<void()>& look) {
  constexpr std::chrono::milliseconds kBetweenLooks(30);
  const size_t most_threads = std::min(tbb::this_task_arena::max_concurrency(), 12);
  std::vector<std::jthread> threads;
  Clock::time_point next_look = Clock::now() + kBetweenLooks;
  std::unique_lock lock(mutex_);
  while (running_ > 0 || !waiting_.empty()) {
    const bool needs_thread = can_start() && running_ == threads.size() && threads.size() < most_threads;
    if (!needs_thread && changed_.wait_until(lock, next_look) == std::cv_status::no_timeout) continue;
    lock.unlock();
    try {
      if (needs_thread) {
        threads.emplace_back([this] { serve(); });
      } else {
        if (look) look();
        next_look = Clock::now() + kBetweenLooks;
      }
    } catch (const std::system_error&) {
      if (!needs_thread) fail(0);
      if (needs_thread) serve();  // there is no memory for another thread's stack
    } catch (...) {
      fail(0);
    }
    lock.lock();
  }
  lock.unlock();
  threads.clear();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace pixelrace
