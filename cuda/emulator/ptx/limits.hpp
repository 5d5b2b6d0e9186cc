// What a kernel may ask for. docs/kernel-lab.md lists the same figures.
#pragma once

#include <chrono>

#include "cuda/base/basics.hpp"

namespace pixelrace::emu {

constexpr size_t kMaxKernelBytes = 256 << 10;
constexpr std::chrono::seconds kMaxCompileTime(10);
/// Of the launches for one batch of fragments.
constexpr std::chrono::seconds kMaxGpuTime(2);
constexpr size_t kMaxCompilerMemory = size_t{4} << 30;
constexpr size_t kMaxPtxBytes = 8 << 20;
constexpr size_t kMaxInstructions = 200'000;
constexpr size_t kMaxRegisters = 8192;

/// As on a GPU.
constexpr uint32_t kMaxBlockThreads = 1024;
constexpr size_t kMaxParameterBytes = 4096;
constexpr size_t kMaxSharedBytes = 48 << 10;

constexpr size_t kMaxLocalBytes = 64 << 10;
/// What a thread gets on top of that if it recurses.
constexpr size_t kRecursionBytes = 8 << 10;
/// Of the `__device__` and `__constant__` variables together.
constexpr size_t kMaxVariableBytes = 64 << 20;
/// A device can make this many in its life. Higher addresses tell the blocks' shared memories apart.
constexpr size_t kMaxAllocations = (1 << 20) - 1;
constexpr size_t kMaxPrintedBytes = 64 << 10;

/// Of a launch that is checked, and of its buffers together.
constexpr uint64_t kMaxCheckedThreads = 1 << 20;
constexpr size_t kMaxCheckedBytes = 256 << 20;

}  // namespace pixelrace::emu
