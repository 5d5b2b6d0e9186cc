#pragma once

#include <array>
#include <memory>

#include "cuda/device/runtime.hpp"

namespace pixelrace {

/// Copies between ordinary memory and a GPU through two pinned buffers: all cores work on one while the GPU
/// works on the other. The driver would do the same with one core.
class Staging : NonCopyable {
 public:
  Staging(const Stream& stream, size_t buffer_bytes) : stream_(stream), buffer_bytes_(buffer_bytes) {}
  ~Staging();

  /// `from` is free again on return, though the copy may still be queued.
  void upload(void* to, const void* from, size_t bytes);
  void download(void* to, const void* from, size_t bytes);

 private:
  struct Half {
    std::shared_ptr<void> memory;
    cudaEvent_t is_idle = nullptr;
  };

  /// The next one, once the GPU has finished with it.
  Half& take_turn();
  void queue(Half& half, void* to, const void* from, size_t bytes, cudaMemcpyKind kind);

  const Stream& stream_;
  size_t buffer_bytes_;
  std::array<Half, 2> halves_;
  size_t turn_ = 0;
};

}  // namespace pixelrace
