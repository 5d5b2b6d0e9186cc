// The functions that a program finds in place of NVIDIA's. Most hand their arguments on as words, of which
// the call's own code takes as many as it needs.
#include <algorithm>
#include <cstring>

#include "cuda/emulator/runtime/stand_in/forward.hpp"

namespace pixelrace::preload {
namespace {

using Word = uint64_t;

/// These have the sizes of dim3, cudaExtent and cudaPitchedPtr, which are passed by value.
struct Sides {
  std::array<uint32_t, 3> sides;
};
struct Box {
  Word width, height, depth;
};
struct Pitched {
  Word pointer, pitch, width, height;
};

/// This is cudaChannelFormatDesc.
struct Channels {
  int x, y, z, w, kind;
};

/// A launch's arguments may themselves launch kernels.
struct Configuration {
  Sides grid, block;
  Word shared_bytes, stream;
  /// Only this stack has the line of the launch. The later calls come from the kernel's stub.
  Stack stack;
};
thread_local std::array<Configuration, 4> configurations;
thread_local size_t configuration_count = 0;
thread_local const Stack* stack_of_launch = nullptr;

/// The last word says whether the launch was written with chevrons.
int launch(const char* name, Words words) {
  const Stack* stack = stack_of_launch;
  words.back() = stack != nullptr ? 1 : 0;
  stack_of_launch = nullptr;
  return forward(name[0] == '_' ? name + 2 : name, words, stack != nullptr ? *stack : present_stack());
}

emu::StatusWords words_for(const char* call, int code) {
  const auto* found = std::ranges::find(emu::kStatusWords, code, &emu::StatusWords::code);
  if (found != emu::kStatusWords.end()) return *found;
  if (code > 0 && code < emu::kStatusWords.back().code) forward(call, {});  // which is refused
  return {code, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
#define PIXELRACE_FORWARD(name, how)                                                                  \
  PIXELRACE_EXPORT int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i) { \
    return how(#name, {a, b, c, d, e, f, g, h, i});                                                   \
  }
// The headers add an ending for a later form of a call, and another where each thread has its own default
// stream.
#define PIXELRACE_CALL(name)                 \
  PIXELRACE_FORWARD(name, forward)           \
  PIXELRACE_FORWARD(name##_v2, forward)      \
  PIXELRACE_FORWARD(name##_v2_ptsz, forward) \
  PIXELRACE_FORWARD(name##_v3, forward)      \
  PIXELRACE_FORWARD(name##_v3_ptsz, forward) \
  PIXELRACE_FORWARD(name##_ptsz, forward)    \
  PIXELRACE_FORWARD(name##_ptds, forward)
#include "runtime_calls.inc"

PIXELRACE_FORWARD(cudaLaunchKernel, launch)
PIXELRACE_FORWARD(cudaLaunchKernel_ptsz, launch)
PIXELRACE_FORWARD(__cudaLaunchKernel, launch)
PIXELRACE_FORWARD(__cudaLaunchKernel_ptsz, launch)

PIXELRACE_EXPORT int cudaMalloc3D(Word made, Box box) {
  return forward("cudaMalloc3D", {made, box.width, box.height, box.depth});
}

PIXELRACE_EXPORT int cudaMalloc3DArray(Word made, Word format, Box box, Word flags) {
  return forward("cudaMalloc3DArray", {made, format, box.width, box.height, box.depth, flags});
}

PIXELRACE_EXPORT int cudaMallocMipmappedArray(Word made, Word format, Box box, Word levels, Word flags) {
  return forward("cudaMallocMipmappedArray", {made, format, box.width, box.height, box.depth, levels, flags});
}

PIXELRACE_EXPORT Channels cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
  return {x, y, z, w, kind};
}

#define PIXELRACE_MEMSET_3D(name)                                                                       \
  PIXELRACE_EXPORT int name(Pitched to, Word value, Box box, Word stream) {                             \
    return forward(#name,                                                                               \
                   {to.pointer, to.pitch, to.height, value, box.width, box.height, box.depth, stream}); \
  }
PIXELRACE_MEMSET_3D(cudaMemset3D)
PIXELRACE_MEMSET_3D(cudaMemset3D_ptds)
PIXELRACE_MEMSET_3D(cudaMemset3DAsync)
PIXELRACE_MEMSET_3D(cudaMemset3DAsync_ptsz)

PIXELRACE_EXPORT const char* cudaGetErrorName(int code) {
  return words_for("cudaGetErrorName for this code", code).name;
}
PIXELRACE_EXPORT const char* cudaGetErrorString(int code) {
  return words_for("cudaGetErrorString for this code", code).text;
}

PIXELRACE_EXPORT int __cudaPushCallConfiguration(Sides grid, Sides block, Word shared_bytes, Word stream) {
  configurations[configuration_count++ % configurations.size()] = {grid, block, shared_bytes, stream,
                                                                   present_stack()};
  return 0;
}

PIXELRACE_EXPORT int __cudaPopCallConfiguration(Sides* grid, Sides* block, Word* shared_bytes, Word* stream) {
  const Configuration& latest = configurations[--configuration_count % configurations.size()];
  *grid = latest.grid;
  *block = latest.block;
  *shared_bytes = latest.shared_bytes;
  *stream = latest.stream;
  stack_of_launch = &latest.stack;
  return 0;
}

/// A kernel's handle is the address of its stub.
PIXELRACE_EXPORT int __cudaGetKernel(Word* handle, Word stub) {
  *handle = stub;
  return 0;
}
PIXELRACE_EXPORT int cudaGetKernel(Word* handle, Word stub) { return __cudaGetKernel(handle, stub); }

PIXELRACE_EXPORT void* __cudaRegisterFatBinary(Word wrapper) {
  return add_registration({Registration::Kind::kBinary, 0, wrapper});
}
PIXELRACE_EXPORT void __cudaRegisterFatBinaryEnd() {}
PIXELRACE_EXPORT void __cudaUnregisterFatBinary() {}
PIXELRACE_EXPORT void __cudaRegisterUnifiedTable() {}
PIXELRACE_EXPORT void __cudaRegisterHostVar() {}

#define PIXELRACE_REGISTER(name, kind)                                                          \
  PIXELRACE_EXPORT void name(Word binary, Word on_host, Word /*unused*/, Word name_on_device) { \
    add_registration({Registration::Kind::kind, binary, on_host, name_on_device});              \
  }
PIXELRACE_REGISTER(__cudaRegisterFunction, kKernel)
PIXELRACE_REGISTER(__cudaRegisterVar, kVariable)
PIXELRACE_REGISTER(__cudaRegisterManagedVar, kManagedVariable)

PIXELRACE_EXPORT char __cudaInitModule(Word binary) {
  return forward("__cudaInitModule", {binary}) == 0 ? 1 : 0;
}

// A call that is not above goes to NVIDIA's own runtime. That, and any library of NVIDIA's, first looks for
// these in libcuda.so.1, which is this library's name. So the run ends there with a reason, and never goes on
// with an error or on a real card.
#define PIXELRACE_REFUSE(name) \
  PIXELRACE_EXPORT int name() { return forward(kDriver, {}); }
PIXELRACE_REFUSE(cuInit)
PIXELRACE_REFUSE(cuDriverGetVersion)
PIXELRACE_REFUSE(cuGetProcAddress)
PIXELRACE_REFUSE(cuGetProcAddress_v2)
PIXELRACE_REFUSE(cuGetExportTable)
// A program that has used the runtime needs no cuInit, and may begin with one of these.
PIXELRACE_REFUSE(cuCtxGetCurrent)
PIXELRACE_REFUSE(cuCtxGetDevice)
PIXELRACE_REFUSE(cuDeviceGet)
PIXELRACE_REFUSE(cuDeviceGetAttribute)
PIXELRACE_REFUSE(cuDeviceGetCount)
PIXELRACE_REFUSE(cuDevicePrimaryCtxRetain)
PIXELRACE_REFUSE(cuGetErrorName)
PIXELRACE_REFUSE(cuGetErrorString)
PIXELRACE_REFUSE(cuLaunchKernel)
PIXELRACE_REFUSE(cuLibraryLoadData)
PIXELRACE_REFUSE(cuMemAlloc_v2)
PIXELRACE_REFUSE(cuMemGetAllocationGranularity)
PIXELRACE_REFUSE(cuMemGetInfo_v2)
PIXELRACE_REFUSE(cuModuleLoad)
PIXELRACE_REFUSE(cuModuleLoadData)
PIXELRACE_REFUSE(cuModuleLoadDataEx)
PIXELRACE_REFUSE(cuPointerGetAttribute)
PIXELRACE_REFUSE(cuTensorMapEncodeTiled)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace pixelrace::preload
