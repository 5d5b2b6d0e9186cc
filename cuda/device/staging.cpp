#include "cuda/device/staging.hpp"

#include "cuda/base/parallel.hpp"
#include "cuda/device/gpu.hpp"

namespace pixelrace {
namespace {

/// Up to this, the driver's own way is quicker than waking other cores.
constexpr size_t kSmallCopy = 1 << 20;

const char* doing(cudaMemcpyKind kind) {
  return kind == cudaMemcpyHostToDevice ? "copying to the GPU" : "copying from the GPU";
}

void copy_on_all_cores(void* to, const void* from, size_t bytes) {
  parallel_ranges(bytes, 1 << 19, [&](size_t begin, size_t end) {
    memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
  });
}

}  // namespace

Staging::~Staging() {
  for (const Half& half : halves_) {
    if (half.is_idle != nullptr) cudaEventDestroy(half.is_idle);
  }
}

Staging::Half& Staging::take_turn() {
  Half& half = halves_[turn_++ % 2];
  stream_.select_device();
  if (half.is_idle == nullptr) check(cudaEventCreate(&half.is_idle), "creating an event");
  if (half.memory == nullptr) half.memory = allocate_pinned(buffer_bytes_);
  check(cudaEventSynchronize(half.is_idle), "copying");
  return half;
}

void Staging::queue(Half& half, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  check(cudaMemcpyAsync(to, from, bytes, kind, stream_.use()), doing(kind));
  check(cudaEventRecord(half.is_idle, stream_.use()), doing(kind));
}

void Staging::upload(void* to, const void* from, size_t bytes) {
  constexpr cudaMemcpyKind kKind = cudaMemcpyHostToDevice;
  if (bytes <= kSmallCopy) return check(cudaMemcpyAsync(to, from, bytes, kKind, stream_.use()), doing(kKind));
  for (size_t at = 0; at < bytes; at += buffer_bytes_) {
    const size_t size = lesser(bytes - at, buffer_bytes_);
    Half& half = take_turn();
    copy_on_all_cores(half.memory.get(), static_cast<const char*>(from) + at, size);
    queue(half, static_cast<char*>(to) + at, half.memory.get(), size, kKind);
  }
}

void Staging::download(void* to, const void* from, size_t bytes) {
  constexpr cudaMemcpyKind kKind = cudaMemcpyDeviceToHost;
  if (bytes <= kSmallCopy) {
    check(cudaMemcpyAsync(to, from, bytes, kKind, stream_.use()), doing(kKind));
    return stream_.wait(doing(kKind));
  }
  const auto size_at = [&](size_t at) { return lesser(bytes - at, buffer_bytes_); };
  const auto ask_for = [&](size_t at) {
    Half& half = take_turn();
    if (at < bytes) queue(half, half.memory.get(), static_cast<const char*>(from) + at, size_at(at), kKind);
    return &half;
  };
  const Half* arriving = ask_for(0);
  for (size_t at = 0; at < bytes; at += buffer_bytes_) {
    const Half* next = ask_for(at + buffer_bytes_);
    check(cudaEventSynchronize(arriving->is_idle), doing(kKind));
    copy_on_all_cores(static_cast<char*>(to) + at, arriving->memory.get(), size_at(at));
    arriving = next;
  }
}

}  // namespace pixelrace
