// What a kernel may ask for. docs/kernel-lab.md lists the same figures.
#pragma once

#include <chrono>

#include "cuda/base/basics.hpp"

namespace pixelrace::emu {

constexpr size_t kMaxKernelBytes = 256 << 10;
/// This is for the text together with its headers.
constexpr size_t kMaxJoinedBytes = 1 << 20;
constexpr std::chrono::seconds kMaxCompileTime(10);
/// The launches for one picture share this time on a real GPU.
constexpr std::chrono::seconds kMaxGpuTime(2);
constexpr size_t kMaxCompilerMemory = size_t{4} << 30;
constexpr size_t kMaxPtxBytes = 8 << 20;
constexpr size_t kMaxInstructions = 200'000;
constexpr size_t kMaxRegisters = 8192;

/// These are a GPU's own limits.
constexpr uint32_t kMaxBlockThreads = 1024;
constexpr size_t kMaxParameterBytes = 32764;
constexpr size_t kMaxSharedBytes = 48 << 10;
constexpr size_t kMaxConstantBytes = 64 << 10;
constexpr uint32_t kBarriers = 16;
/// No card has more multiprocessors than this, and none of those holds more blocks, warps or shared memory.
constexpr uint64_t kMaxMultiprocessors = 192, kMaxResidentBlocks = 32, kMaxResidentWarps = 64,
                   kMaxResidentSharedBytes = 228 << 10;
/// With dynamic shared memory, a block may ask for nearly all of that.
constexpr size_t kMostSharedBytesOfABlock = kMaxResidentSharedBytes - 1024;

constexpr size_t kMaxLocalBytes = 64 << 10;
/// A thread that recurses gets this much more local memory.
constexpr size_t kRecursionBytes = 8 << 10;
/// The `__device__` and `__constant__` variables share this limit.
constexpr size_t kMaxVariableBytes = 64 << 20;
/// A device can make this many in its life. Higher addresses tell the blocks' shared memories apart.
constexpr size_t kMaxAllocations = (1 << 20) - 256;
constexpr size_t kMaxPrintedBytes = 64 << 10;

/// What one module may hold in all.
struct ModuleLimits {
  size_t ptx_bytes = kMaxPtxBytes, statements = kMaxInstructions, variable_bytes = kMaxVariableBytes;
};
/// A whole program is its user's own, and brings its libraries along.
constexpr ModuleLimits kLimitsOfAProgram{size_t{1} << 30, 20'000'000, size_t{4} << 30};

/// A launch that is checked may have this many threads, and this many bytes in all its buffers.
constexpr uint64_t kMaxCheckedThreads = 1 << 28;
constexpr size_t kMaxCheckedBytes = size_t{1} << 30;
/// The schedules of a larger launch are not searched, and it cannot be stepped through. A task keeps to
/// these.
constexpr uint64_t kMaxSearchedThreads = 1 << 20;
constexpr size_t kMaxTaskBytes = 256 << 20;

}  // namespace pixelrace::emu
