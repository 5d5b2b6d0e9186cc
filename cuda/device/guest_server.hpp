// The helper process that runs users' kernels on the GPU. It has a CUDA context of its own, and sees one
// allocation of the program's. Guards stop a kernel before it faults or hangs. What gets past them spoils
// only that context, or dies with the process.
#pragma once

#include "cuda/helper/helper.hpp"

namespace pixelrace {

constexpr const char* kGuestJob = "gpu";

/// A question's first part is one of these, and the rest are as said here.
namespace guest {
/// The GPU's number.
constexpr const char* kStart = "start";
/// PTX, which replaces the last.
constexpr const char* kLoad = "load";
/// The handle of an allocation, which replaces the last; or an empty part, to let go of that.
constexpr const char* kShare = "share";
/// A ptx::zbuffer::Frame with offsets into that allocation; then a kernel's name and a Shape for each launch.
constexpr const char* kRun = "run";

struct Shape {
  uint32_t blocks, block_threads;
};

/// The failure is empty if all went well. The rest is of kRun, and the last a ptx::Stop.
enum Answer : uint8_t { kFailure, kPrinted, kMilliseconds, kStop, kAnswerParts };
}  // namespace guest

/// Answers questions until the program has gone.
void serve_guests(HelperLine& line);

}  // namespace pixelrace
