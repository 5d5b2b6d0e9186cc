// The host API of cuRAND. NVIDIA's library has a generator for the host that gives the numbers of each of its
// generators for the device. So a program gets that one, and its numbers are copied to the device.
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

#include "cuda/os/preload/preload.hpp"

namespace pixelrace::preload {
namespace {

constexpr int kAllocationFailed = 102, kLaunchFailure = 201;

struct DeviceGenerator {
  std::atomic<void*> handle;
  uint64_t stream;
};
std::array<DeviceGenerator, 1024> device_generators;

DeviceGenerator* device_generator(void* handle) {
  for (DeviceGenerator& each : device_generators) {
    if (handle != nullptr && each.handle == handle) return &each;
  }
  return nullptr;
}

template <class... Arguments>
int call_curand(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

/// A distribution has up to two parameters. Their registers pass through as they are, whatever their type.
int generate(const char* name, size_t size, void* handle, void* out, size_t count, double first,
             double second) {
  const DeviceGenerator* generator = device_generator(handle);
  if (generator == nullptr || count == 0) return call_curand(name, handle, out, count, first, second);
  void* numbers = std::calloc(count, size);
  if (numbers == nullptr) return kAllocationFailed;
  int status = call_curand(name, handle, numbers, count, first, second);
  const Words words{reinterpret_cast<uint64_t>(out), reinterpret_cast<uint64_t>(numbers), count * size,
                    generator->stream};
  if (status == 0 && (is_forked() || ask(name, words, present_stack())[0] != 0)) status = kLaunchFailure;
  std::free(numbers);
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
PIXELRACE_EXPORT int curandCreateGenerator(void** handle, int kind) {
  if (const int status = call_curand("curandCreateGeneratorHost", handle, kind); status != 0) return status;
  for (DeviceGenerator& each : device_generators) {
    if (void* none = nullptr; !each.handle.compare_exchange_strong(none, *handle)) continue;
    each.stream = 0;
    return 0;
  }
  return kAllocationFailed;
}

PIXELRACE_EXPORT int curandDestroyGenerator(void* handle) {
  if (DeviceGenerator* generator = device_generator(handle)) generator->handle = nullptr;
  return call_curand("curandDestroyGenerator", handle);
}

PIXELRACE_EXPORT int curandSetStream(void* handle, uint64_t stream) {
  DeviceGenerator* generator = device_generator(handle);
  if (generator == nullptr) return call_curand("curandSetStream", handle, stream);
  generator->stream = stream;
  return 0;
}

#define PIXELRACE_GENERATE(name, size)                                                            \
  PIXELRACE_EXPORT int name(void* handle, void* out, size_t count, double first, double second) { \
    return generate(#name, size, handle, out, count, first, second);                              \
  }
PIXELRACE_GENERATE(curandGenerate, 4)
PIXELRACE_GENERATE(curandGenerateLongLong, 8)
PIXELRACE_GENERATE(curandGenerateUniform, 4)
PIXELRACE_GENERATE(curandGenerateUniformDouble, 8)
PIXELRACE_GENERATE(curandGenerateNormal, 4)
PIXELRACE_GENERATE(curandGenerateNormalDouble, 8)
PIXELRACE_GENERATE(curandGenerateLogNormal, 4)
PIXELRACE_GENERATE(curandGenerateLogNormalDouble, 8)
PIXELRACE_GENERATE(curandGeneratePoisson, 4)
// NOLINTEND(readability-identifier-naming)

}  // namespace pixelrace::preload
