#pragma once

#include "app/state/workbench.hpp"

namespace pixelrace {

/// The window's side of the cache. Measuring and clearing it are jobs, since it may hold thousands of files.
class CacheManager {
 public:
  explicit CacheManager(Workbench& bench) : bench_(bench) {}

  /// As it was a moment ago; nothing at first. Asking keeps it fresh.
  std::optional<CacheUsage> usage();
  void clear();
  /// For this window, and for every later run.
  void turn(bool on);
  /// Takes in what a job has found. Returns whether one still runs.
  bool update();

 private:
  void measure(bool clears_first);

  Workbench& bench_;
  std::optional<Job<CacheUsage>> job_;
  std::optional<CacheUsage> usage_;
  std::chrono::steady_clock::time_point measured_;
};

}  // namespace pixelrace
