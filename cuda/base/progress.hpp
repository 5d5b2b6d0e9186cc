#pragma once

#include <atomic>
#include <cstdint>
#include <exception>

namespace pixelrace {

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

/// Shared between long work, on any number of threads, and whoever watches it.
class Progress {
 public:
  /// `stage` must outlive this object: pass a literal.
  void begin(const char* stage, std::uint64_t total) {
    stage_ = stage;
    total_ = total;
    done_ = 0;
    advance(0);
  }

  /// Throws Cancelled once cancel() has been called.
  void advance(std::uint64_t amount) {
    done_ += amount;
    if (cancelled_) throw Cancelled();
  }

  void cancel() { cancelled_ = true; }
  const char* stage() const { return stage_; }
  double fraction() const {
    const double total = static_cast<double>(total_);
    const double done = static_cast<double>(done_);
    return done < total ? done / total : total > 0 ? 1 : 0;
  }

 private:
  std::atomic<const char*> stage_{"Starting"};
  std::atomic<std::uint64_t> total_{0};
  std::atomic<std::uint64_t> done_{0};
  std::atomic<bool> cancelled_{false};
};

}  // namespace pixelrace
