// The race at its smallest: five threads and one pixel.
#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "cuda/device/backend.hpp"

namespace pixelrace {

constexpr uint32_t kStartingDepth = 999;
using Depths = std::array<uint32_t, Contest::kThreads>;

Depths to_depths(const std::array<double, Contest::kThreads>& setting);

/// The threads' registers and the pixel, as the student schedules them.
class Stepper {
 public:
  struct Thread {
    uint32_t depth;
    /// The next line of the program.
    size_t line = 0;
    /// The register that the pixel was read into.
    std::optional<uint32_t> seen;
  };

  /// Replays `schedule`: '0' to '4' steps that thread and 'w' the warp. Throws UsageError for any other.
  Stepper(const Depths& depths, bool atomic, std::string_view schedule);

  std::span<const char* const> program() const;
  const std::array<Thread, Contest::kThreads>& threads() const { return threads_; }
  uint32_t pixel() const { return pixel_; }
  uint32_t right_answer() const;
  bool is_done(const Thread& thread) const { return thread.line == program().size(); }
  bool all_done() const;

 private:
  void step(Thread& thread);
  void step_warp();

  bool atomic_;
  std::array<Thread, Contest::kThreads> threads_;
  uint32_t pixel_ = kStartingDepth;
};

/// How often the pixel ended at each depth.
using Outcomes = std::map<uint32_t, uint32_t>;

struct ContestResults {
  Depths depths{};
  bool simulated = false;
  /// In one warp, and then across blocks.
  std::array<Outcomes, 2> given_order, all_orders, all_orders_atomic;
};

/// Runs the naive and the atomic kernel on the given order and on all 120, many times each.
ContestResults run_contests(Backend& backend, const Depths& depths, uint64_t seed);

}  // namespace pixelrace
