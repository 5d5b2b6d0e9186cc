#pragma once

#include <algorithm>
#include <atomic>
#include <fstream>
#include <string_view>
#include <thread>

namespace pixelrace {

/// Returns a figure from /proc/self/status, such as "VmRSS:", or 0.
inline uint64_t process_bytes(std::string_view label) {
  std::ifstream status("/proc/self/status");
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == label) status >> kibibytes;
  }
  return kibibytes * 1024;
}

inline uint64_t private_bytes() { return process_bytes("RssAnon:") + process_bytes("RssShmem:"); }

/// Tracks the process's peak of private memory while it lives. Linux keeps no such peak, so it is sampled.
class PrivateMemoryPeak {
 public:
  uint64_t bytes() const { return bytes_; }

 private:
  std::atomic<uint64_t> bytes_ = 0;
  std::jthread sampler_{[this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
      bytes_ = std::max<uint64_t>(bytes_, private_bytes());
  }};
};

}  // namespace pixelrace
