#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>

namespace pixelrace {

using Clock = std::chrono::steady_clock;

class Stopwatch {
 public:
  double ms() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  Clock::time_point start_ = Clock::now();
};

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

/// Shared between long work, on any number of threads, and whoever watches it. Every call that the work
/// makes throws Cancelled once cancel() has been called.
class Progress {
 public:
  /// `stage` must outlive this object: pass a literal.
  void begin(const char* stage, std::uint64_t total) {
    stage_ = stage;
    whole_.begin(total);
    begin_part(0);
  }

  void advance(std::uint64_t amount) {
    whole_.done += amount;
    if (amount > 0 && part_.total > 0) part_.begin(0);
    check();
  }

  /// A part lies within the unit that is under way, as a pass does within one frame of many.
  void begin_part(std::uint64_t total) {
    part_.begin(total);
    check();
  }

  void advance_part(std::uint64_t amount) {
    part_.done += amount;
    check();
  }

  void check() const {
    if (cancelled_) throw Cancelled();
  }

  void cancel() { cancelled_ = true; }
  bool is_cancelled() const { return cancelled_; }

  const char* stage() const { return stage_; }
  double fraction() const { return whole_.fraction(part_.fraction(0)); }

 private:
  struct Count {
    std::atomic<std::uint64_t> total{0}, done{0};

    void begin(std::uint64_t amount) {
      done = 0;
      total = amount;
    }
    double fraction(double more) const {
      const auto all = static_cast<double>(total);
      return all > 0 ? std::min((static_cast<double>(done) + more) / all, 1.0) : 0;
    }
  };

  std::atomic<const char*> stage_{"Starting"};
  Count whole_, part_;
  std::atomic<bool> cancelled_{false};
};

}  // namespace pixelrace
