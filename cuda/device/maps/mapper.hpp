// What both back ends offer for depth and index maps. Unlike a Backend, a Mapper owns nothing and lives for
// one call, on the caller's stream, so any number of threads can work at once.
#pragma once

#include <memory>
#include <variant>

#include "cuda/kernels/maps/preparing.hpp"

namespace pixelrace {

using MapPass = std::variant<PrepareCameras, SpreadCells, MarkVisible, CountProjections, GatherFeatures,
                             Unproject, CollectFinite, CopyInOrder, MeasureBounds, SketchPoints, RestoreRows,
                             CompareChecksums<PointList>, CompareChecksums<CameraMatrices>>;

using MapperMemory = std::shared_ptr<void>;

template <class T>
T* as(const MapperMemory& memory) {
  return static_cast<T*>(memory.get());
}

constexpr int kHostDevice = -1, kAnyGpu = -2;

/// Work is queued in order; `download` and `finish` wait for it.
class Mapper : NonCopyable {
 public:
  virtual ~Mapper() = default;

  /// CUDA's number for it, or kHostDevice.
  virtual int device() const = 0;

  /// For the work that is queued while it is held. It must not outlive the mapper.
  virtual MapperMemory scratch(size_t bytes) = 0;
  virtual MapperMemory lasting(size_t bytes) = 0;
  virtual void fill(void* memory, uint8_t value, size_t bytes) = 0;
  /// `from` is free again when it returns.
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const void* from, size_t bytes) = 0;
  virtual void finish() = 0;
  /// Its work is being captured in a CUDA graph, so it cannot be waited for.
  virtual bool is_capturing() const = 0;

  virtual void run(const MapPass& pass) = 0;
  /// The points' indices, arranged so that each run of kGroupPoints is compact.
  virtual MapperMemory spatial_order(const Point* points, uint32_t count) = 0;

  /// Leaves each pixel's nearest point in `cells`, an image of their rect for each view. With `depths`, it
  /// then resolves them.
  virtual void draw(const MapPoints& points, const MapCameras& views, Cell* cells, float* depths) = 0;
  /// Splits each cell into its depth and, in its own place, its index.
  virtual void resolve(Cell* cells, float* depths, size_t count) = 0;
};

/// cudaStreamPerThread, for code that is built without CUDA.
inline void* stream_of_thread() { return reinterpret_cast<void*>(2); }  // NOLINT(performance-no-int-to-ptr)

/// `stream` is a cudaStream_t. The thread's current GPU is put back afterwards. Throws DeviceError.
std::unique_ptr<Mapper> make_cuda_mapper(int device, void* stream);

}  // namespace pixelrace
