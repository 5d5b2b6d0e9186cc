#pragma once

#include <chrono>
#include <future>
#include <memory>

#include "cuda/base/progress.hpp"

namespace pixelrace {

/// Work on a thread of its own. Destroying a job cancels it and waits.
template <class Result>
class Job {
 public:
  /// `work` takes a Progress&.
  template <class Work>
  explicit Job(Work work) : result_(std::async(std::launch::async, std::move(work), std::ref(progress_))) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { progress_.cancel(); }

  bool wait_for(std::chrono::milliseconds time) const {
    return result_.wait_for(time) == std::future_status::ready;
  }
  bool is_done() const { return wait_for(std::chrono::milliseconds(0)); }
  /// Throws what the work threw.
  Result take() { return result_.get(); }
  Progress& progress() { return progress_; }

 private:
  Progress progress_;
  std::future<Result> result_;
};

}  // namespace pixelrace
