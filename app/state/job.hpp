#pragma once

#include <tbb/concurrent_queue.h>

#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <optional>
#include <thread>
#include <utility>

#include "cuda/base/basics.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

/// A worker is a thread that runs one job after another. It must outlive its jobs.
class Worker {
 public:
  /// `after_each` is called on the thread, once a job's result can be taken.
  explicit Worker(std::function<void()> after_each = [] {}) : after_each_(std::move(after_each)) {}
  /// An empty task ends the thread.
  ~Worker() { post({}); }

  void post(std::packaged_task<void()> task) { tasks_.push(std::move(task)); }

 private:
  void run() {
    while (true) {
      std::packaged_task<void()> task;
      tasks_.pop(task);
      if (!task.valid()) return;
      task();
      after_each_();
    }
  }

  std::function<void()> after_each_;
  tbb::concurrent_bounded_queue<std::packaged_task<void()>> tasks_;
  std::jthread thread_{[this] { run(); }};
};

/// A job is cancellable work on a background thread. Destroying it cancels the work and waits for it.
template <class Result>
class Job : NonCopyable {
 public:
  /// `work` takes a Progress&. Without a worker, the job gets a thread of its own.
  template <class Work>
  explicit Job(Work work, Worker* worker = nullptr) {
    std::packaged_task<Result(Progress&)> task(std::move(work));
    result_ = task.get_future();
    (worker != nullptr ? *worker : own_worker_.emplace())
        .post(std::packaged_task<void()>([this, task = std::move(task)]() mutable { task(progress_); }));
  }
  ~Job() {
    progress_.cancel();
    if (result_.valid()) result_.wait();
  }

  bool wait_for(std::chrono::nanoseconds time) const {
    return result_.wait_for(time) == std::future_status::ready;
  }
  bool is_done() const { return wait_for({}); }
  /// Returns the work's result, or throws its exception.
  Result take() { return result_.get(); }
  Progress& progress() { return progress_; }

 private:
  Progress progress_;
  std::future<Result> result_;
  std::optional<Worker> own_worker_;
};

/// Runs jobs of which only the latest matters. A replaced job is cancelled, and nobody waits for it to end.
template <class Result>
class LatestJob {
 public:
  template <class Work>
  void start(Work work) {
    cancel();
    current_.emplace_back(std::move(work));
  }

  /// Cancels the current job without waiting for it.
  void cancel() {
    if (!current_.empty()) current_.front().progress().cancel();
    dropped_.splice(dropped_.end(), current_);
  }

  /// Returns null if no job is current.
  Progress* progress() { return current_.empty() ? nullptr : &current_.front().progress(); }
  bool is_running() const { return !current_.empty(); }

  /// Returns the result once the job is done. Throws the job's exception, or Cancelled as soon as it is
  /// cancelled.
  std::optional<Result> poll(std::chrono::nanoseconds timeout = {}) {
    all_ended();
    if (current_.empty()) return std::nullopt;
    if (current_.front().progress().is_cancelled()) {
      cancel();
      throw Cancelled();
    }
    if (!current_.front().wait_for(timeout)) return std::nullopt;
    return std::exchange(current_, {}).front().take();
  }

  /// Returns whether every job has ended, including the dropped ones.
  bool all_ended() {
    dropped_.remove_if([](const Job<Result>& job) { return job.is_done(); });
    return dropped_.empty() && current_.empty();
  }

 private:
  std::list<Job<Result>> current_, dropped_;
};

}  // namespace pixelrace
