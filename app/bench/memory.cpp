#include "app/bench/memory.hpp"

#include <fstream>

namespace pixelrace {

uint64_t process_bytes(std::string_view label) {
  std::ifstream status("/proc/self/status");
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == label) status >> kibibytes;
  }
  return kibibytes * 1024;
}

PrivateMemoryPeak::PrivateMemoryPeak()
    : sampler_([this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
          bytes_ = std::max<uint64_t>(bytes_, process_bytes("RssAnon:") + process_bytes("RssShmem:"));
      }) {}

}  // namespace pixelrace
