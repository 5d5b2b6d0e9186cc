// The helper process that runs users' kernels on the GPU. It has a CUDA context of its own, and sees one
// allocation of the program's. Guards stop a kernel before it faults or hangs. What gets past them spoils
// only that context, or dies with the process.
#pragma once

#include <array>

#include "cuda/os/helper.hpp"

namespace pixelrace {

constexpr const char* kUserKernelJob = "gpu";

/// A question's first part is one of these, and the rest are as said here.
namespace gpu_helper {
/// The GPU's number.
constexpr const char* kStart = "start";
/// PTX, which replaces the last; how many of its buffers are read-only; and how many there are.
constexpr const char* kLoad = "load";
/// The handle of an allocation, which replaces the last; or an empty part, to let go of that.
constexpr const char* kShare = "share";
/// Each Buffer, the read-only ones first; then a kernel's name, a Shape and the arguments of each launch.
constexpr const char* kRun = "run";

struct Buffer {
  size_t offset, bytes, pointer;
};

struct Shape {
  std::array<uint32_t, 3> grid, block;
};

/// The failure is empty if all went well. The rest is of kRun, and the last a emu::Stop.
enum Answer : uint8_t { kFailure, kPrinted, kMilliseconds, kStop, kAnswerParts };
}  // namespace gpu_helper

/// Answers questions until the program has gone.
void serve_user_kernels(HelperChannel& channel);

}  // namespace pixelrace
