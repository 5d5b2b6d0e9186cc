// Takes the place of the CUDA runtime under the real program, and fails to order. Its kernels do nothing.
//   STAND_IN_FAULT="CALL CODE [GOOD]"  after GOOD calls, CALL returns CODE; launches in cudaGetLastError
//   STAND_IN_FREE=BYTES                the free memory
//   STAND_IN_SCREEN=N                  the GPU that drives the screen, of two
#include <cuda_gl_interop.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace {

long number_in(const char* variable, long fallback) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::atol(text) : fallback;
}

size_t free_bytes() { return number_in("STAND_IN_FREE", 1L << 33); }

cudaError_t allocate(void** memory, size_t bytes) {
  if (bytes > free_bytes()) return cudaErrorMemoryAllocation;
  *memory = std::calloc(bytes, 1);
  return cudaSuccess;
}

struct Fault {
  std::string call;
  int code = 0;
  long good_calls = 0;
  bool has_spoiled_the_context = false;

  Fault() {
    const char* text = std::getenv("STAND_IN_FAULT");
    std::istringstream(text != nullptr ? text : "") >> call >> code >> good_calls;
  }
};

cudaError_t answer(const char* call) {
  static std::mutex mutex;
  static Fault fault;
  const std::lock_guard lock(mutex);
  const bool fails = fault.has_spoiled_the_context || (fault.call == call && fault.good_calls-- <= 0);
  // The errors of a running kernel are documented as sticky: every later call returns them too.
  fault.has_spoiled_the_context =
      fails && (fault.code == cudaErrorIllegalAddress || fault.code == cudaErrorLaunchTimeout ||
                fault.code == cudaErrorLaunchFailure);
  return fails ? static_cast<cudaError_t>(fault.code) : cudaSuccess;
}

std::vector<char>& pixel_buffer() {
  static std::vector<char> pixels(size_t{1920} * 1080 * 4);
  return pixels;
}

}  // namespace

// The linker sends the program's calls here. The toolkit's headers give some names a version, hence two
// steps.
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#define WRAPPED(call) __wrap_##call
#define STAND_IN(call, parameters, effect)          \
  extern "C" cudaError_t WRAPPED(call) parameters { \
    cudaError_t status = answer(#call);             \
    if (status == cudaSuccess) (void)(effect);      \
    return status;                                  \
  }

// clang-format off
STAND_IN(cudaDriverGetVersion, (int* version), *version = 12040)
STAND_IN(cudaGetDeviceCount, (int* count), *count = 2)
STAND_IN(cudaGetDeviceProperties, (cudaDeviceProp* card, int device),
         (card->major = 12, std::snprintf(card->name, sizeof card->name, "Stand-in %d", device)))
STAND_IN(cudaDeviceGetAttribute, (int* value, cudaDeviceAttr, int), *value = 1)
STAND_IN(cudaSetDevice, (int), 0)
STAND_IN(cudaGetLastError, (), 0)
STAND_IN(cudaFuncGetAttributes, (cudaFuncAttributes* compiled, const void*), *compiled = {})
STAND_IN(cudaLaunchKernelExC, (const cudaLaunchConfig_t*, const void*, void**), 0)
STAND_IN(cudaStreamCreateWithFlags, (cudaStream_t*, unsigned), 0)
STAND_IN(cudaStreamDestroy, (cudaStream_t), 0)
STAND_IN(cudaStreamSynchronize, (cudaStream_t), 0)
STAND_IN(cudaMemGetInfo, (size_t* free, size_t* total), *free = *total = free_bytes())
STAND_IN(cudaMalloc, (void** memory, size_t bytes), status = allocate(memory, bytes))
STAND_IN(cudaMallocHost, (void** memory, size_t bytes), *memory = std::calloc(bytes, 1))
STAND_IN(cudaFree, (void* memory), std::free(memory))
STAND_IN(cudaFreeHost, (void* memory), std::free(memory))
STAND_IN(cudaMemsetAsync, (void* to, int value, size_t bytes, cudaStream_t), std::memset(to, value, bytes))
STAND_IN(cudaMemcpyAsync, (void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t), std::memcpy(to, from, bytes))
STAND_IN(cudaIpcGetMemHandle, (cudaIpcMemHandle_t * handle, void* /*memory*/), *handle = {})
STAND_IN(cudaEventCreate, (cudaEvent_t*), 0)
STAND_IN(cudaEventDestroy, (cudaEvent_t), 0)
STAND_IN(cudaEventRecord, (cudaEvent_t, cudaStream_t), 0)
STAND_IN(cudaEventSynchronize, (cudaEvent_t), 0)
STAND_IN(cudaEventElapsedTime, (float*, cudaEvent_t, cudaEvent_t), 0)
STAND_IN(cudaGLGetDevices, (unsigned* count, int* devices, unsigned, cudaGLDeviceList),
         (*count = 1, *devices = static_cast<int>(number_in("STAND_IN_SCREEN", 0))))
STAND_IN(cudaGraphicsGLRegisterBuffer, (cudaGraphicsResource**, GLuint, unsigned), 0)
STAND_IN(cudaGraphicsUnregisterResource, (cudaGraphicsResource_t), 0)
STAND_IN(cudaGraphicsMapResources, (int, cudaGraphicsResource_t*, cudaStream_t), 0)
STAND_IN(cudaGraphicsUnmapResources, (int, cudaGraphicsResource_t*, cudaStream_t), 0)
STAND_IN(cudaGraphicsResourceGetMappedPointer, (void** pixels, size_t*, cudaGraphicsResource_t), *pixels = pixel_buffer().data())
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
// clang-format on
