#pragma once

#include "app/state/cache/settings.hpp"
#include "app/state/workbench/workbench.hpp"

namespace pixelrace {

/// Measures, clears and switches the cache for the window. The first two are jobs, since the cache may hold
/// thousands of files.
class CacheManager {
 public:
  explicit CacheManager(Workbench& bench) : bench_(bench) {}

  /// Returns the last measurement, if there is one, and starts another once that is two seconds old.
  std::optional<CacheUsage> usage() {
    if (!update() && Clock::now() - measured_ > std::chrono::seconds(2)) measure(false);
    return usage_;
  }

  void clear() {
    usage_.reset();
    measure(true);
  }

  /// The choice holds for this window and for every later run.
  void set_enabled(bool on) {
    Cache& cache = bench_.resources.cache;
    cache = {default_cache().folder, on, cache.limit_gb};
    bench_.notices.attempt([&] { save_cache_settings(cache); });
  }

  /// Collects a finished job's result. Returns whether a job still runs.
  bool update() {
    if (job_ && job_->is_done()) {
      bench_.notices.attempt([&] { usage_ = job_->take(); });
      job_.reset();
    }
    return job_.has_value();
  }

 private:
  void measure(bool clears_first) {
    measured_ = Clock::now();
    job_.emplace([cache = bench_.resources.cache, clears_first](Progress& /*progress*/) {
      if (clears_first) trim_cache_or_fail(cache, 0);
      return usage_of(cache);
    });
  }

  Workbench& bench_;
  std::optional<Job<CacheUsage>> job_;
  std::optional<CacheUsage> usage_;
  Clock::time_point measured_;
};

}  // namespace pixelrace
