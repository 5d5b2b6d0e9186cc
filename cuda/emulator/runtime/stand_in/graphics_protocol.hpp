#pragma once

#include <cstdint>

namespace pixelrace::preload {

/// This request has the address of ResourceFacts, and then a resource's handle or a buffer's name. They stay
/// as they are if there is no such resource.
constexpr const char* kAskForResource = "ask for resource";

struct ResourceFacts {
  uint64_t handle;
  unsigned buffer;
  /// CUDA may read what the buffer holds, and may change it.
  bool is_read, is_written;
  uint64_t mapped_bytes;
};

}  // namespace pixelrace::preload
