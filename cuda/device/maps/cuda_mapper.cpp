#include "cuda/device/maps/cuda_mapper.hpp"

#include <map>
#include <mutex>

#include "cuda/device/gpu.hpp"
#include "cuda/os/process.hpp"

namespace pixelrace {
namespace {

/// The runtime can only put a device back, which would start a context on one that the thread never used.
struct DriverContexts {
  SharedLibrary driver{"libcuda.so.1"};
  int (*get)(void**) = driver.find<int(void**)>("cuCtxGetCurrent");
  int (*set)(void*) = driver.find<int(void*)>("cuCtxSetCurrent");
};

const DriverContexts& driver_contexts() {
  static const DriverContexts contexts;
  return contexts;
}

int selected(int device) {
  if (device == kAnyGpu) device = usable_gpu().device;
  check(cudaSetDevice(device), "choosing the GPU");
  return device;
}

const MapperGpu& mapper_gpu(int device) {
  static std::mutex mutex;
  static std::map<int, MapperGpu> known;
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(device); found != known.end()) return found->second;

  constexpr const char* kDoing = "looking at a GPU";
  MapperGpu gpu{.overlaps_launches = kernels_can_overlap()};
  check(cudaDeviceGetAttribute(&gpu.multiprocessors, cudaDevAttrMultiProcessorCount, device), kDoing);
  check(cudaDeviceGetAttribute(&gpu.cache_bytes, cudaDevAttrL2CacheSize, device), kDoing);
  // A pool of its own, since the device's is the caller's to set up. It keeps enough for a steady loop.
  const cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                                    .location = {cudaMemLocationTypeDevice, device}};
  uint64_t kept_bytes = 256 << 20;
  check(cudaMemPoolCreate(&gpu.pool, &properties), kDoing);
  check(cudaMemPoolSetAttribute(gpu.pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), kDoing);
  return known[device] = std::move(gpu);
}

}  // namespace

KeptContext::KeptContext() {
  if (driver_contexts().get == nullptr) throw NoDeviceError("no NVIDIA driver is installed");
  driver_contexts().get(&earlier_context_);
}

KeptContext::~KeptContext() { driver_contexts().set(earlier_context_); }

CudaMapper::CudaMapper(int device, cudaStream_t stream)
    : device_(selected(device)), stream_(stream), gpu_(mapper_gpu(device_)) {}

MapperMemory CudaMapper::scratch(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, greater<size_t>(bytes, 1), gpu_.pool, stream_), "allocating memory");
  return {memory, [stream = stream_](void* used) { cudaFreeAsync(used, stream); }};
}

MapperMemory CudaMapper::lasting(size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, greater<size_t>(bytes, 1)), "allocating memory");
  return {memory, [device = device_, forks = forks_so_far](void* used) {
            if (forks != forks_so_far) return;  // a child cannot reach its parent's GPU
            const KeptContext kept;
            if (cudaSetDevice(device) == cudaSuccess) cudaFree(used);  // which waits for every stream
          }};
}

void CudaMapper::fill(void* memory, uint8_t value, size_t bytes) {
  check(cudaMemsetAsync(memory, value, bytes, stream_), "clearing memory");
}

void CudaMapper::download(void* to, const void* from, size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_), "copying from the GPU");
  finish();
}

void CudaMapper::finish() { check(cudaStreamSynchronize(stream_), "running the kernels"); }

bool CudaMapper::is_capturing() const {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream_, &status), "looking at the stream");
  return status != cudaStreamCaptureStatusNone;
}

std::unique_ptr<Mapper> make_cuda_mapper(int device, void* stream) {
  return std::make_unique<CudaMapper>(device, static_cast<cudaStream_t>(stream));
}

}  // namespace pixelrace
