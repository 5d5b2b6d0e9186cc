#pragma once

#include <atomic>
#include <string_view>
#include <thread>

namespace pixelrace {

/// A figure from Linux's account of this process, such as "VmRSS:", or 0.
uint64_t process_bytes(std::string_view label);

/// The most private memory that the process has while this lives. Linux keeps no such peak, so it is sampled.
class PrivateMemoryPeak {
 public:
  PrivateMemoryPeak();
  uint64_t bytes() const { return bytes_; }

 private:
  std::atomic<uint64_t> bytes_ = 0;
  std::jthread sampler_;
};

}  // namespace pixelrace
