#pragma once

#include "cuda/device/maps/mapper.hpp"
#include "cuda/device/maps/replayed_launch.hpp"
#include "cuda/device/runtime.hpp"

namespace pixelrace {

/// Puts the thread's current GPU back when it goes. The caller's array package shares that setting.
class KeptContext : NonCopyable {
 public:
  KeptContext();
  ~KeptContext();

 private:
  void* earlier_context_ = nullptr;
};

/// What is worked out once for each GPU.
struct MapperGpu {
  int multiprocessors, cache_bytes;
  bool overlaps_launches;
  cudaMemPool_t pool;
  std::unique_ptr<ReplayedLaunch> whole_map = std::make_unique<ReplayedLaunch>();
};

/// Whether the current GPU runs kernels that were compiled to follow_the_last_kernel().
bool kernels_can_overlap();

class CudaMapper final : public Mapper {
 public:
  CudaMapper(int device, cudaStream_t stream);

  int device() const override { return device_; }
  MapperMemory scratch(size_t bytes) override;
  MapperMemory lasting(size_t bytes) override;
  void fill(void* memory, uint8_t value, size_t bytes) override;
  void upload(void* to, const void* from, size_t bytes) override;
  void download(void* to, const void* from, size_t bytes) override;
  void finish() override;
  bool is_capturing() const override;
  void run(const MapPass& pass) override;
  MapperMemory spatial_order(const Point* points, uint32_t count) override;
  void draw(const MapPoints& points, const MapCameras& views, Cell* cells, float* depths) override;
  void resolve(Cell* cells, float* depths, size_t count) override;

 private:
  KeptContext kept_;
  int device_;
  cudaStream_t stream_;
  const MapperGpu& gpu_;
};

}  // namespace pixelrace
