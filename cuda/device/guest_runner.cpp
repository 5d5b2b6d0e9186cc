#include "cuda/device/guest_runner.hpp"

#include <fmt/format.h>

#include "cuda/device/guest_server.hpp"
#include "cuda/kernels/depth/addresses.hpp"
#include "cuda/ptx/program/guards.hpp"
#include "cuda/ptx/program/limits.hpp"

namespace pixelrace {
namespace {

[[noreturn]] void report(ptx::Stop stop) {
  if (stop == ptx::Stop::kTime)
    throw ptx::KernelError(
        ptx::Verdict::kHang, 0,
        fmt::format("the kernel was stopped after {} seconds on the GPU", ptx::kMaxGpuTime.count()));
  throw ptx::KernelError(ptx::Verdict::kFault, 0,
                         stop == ptx::Stop::kAccess
                             ? "on the GPU, a thread made an access that is misaligned or outside its buffer"
                         : stop == ptx::Stop::kTrap
                             ? "on the GPU, a thread failed an assert or trapped"
                             : "on the GPU, a thread was not in the mask of its own warp primitive");
}

}  // namespace

Message GuestRunner::ask(const Message& question, const Progress& progress) {
  using ptx::Verdict;
  const bool runs = question[0] == guest::kRun;
  const std::chrono::seconds patience = runs ? 2 * ptx::kMaxGpuTime : 3 * ptx::kMaxCompileTime;
  try {
    Helper::Answer answer = helper_.value().ask(question, patience, progress);
    if (runs && answer.silence == Helper::Silence::kOutOfTime) report(ptx::Stop::kTime);
    const std::string failure =
        answer.silence ? "its driver crashed or did not answer" : answer.message.at(guest::kFailure);
    if (failure.empty()) return std::move(answer.message);
    if (runs) throw ptx::KernelError(Verdict::kFault, 0, "the GPU stopped the kernel: " + failure);
    ptx::refuse(0, "the GPU cannot take the kernel: " + failure + "; --backend cpu runs it on the CPU");
  } catch (...) {
    helper_.reset();
    ptx_.clear(), allocation_ = nullptr;
    throw;
  }
}

void GuestRunner::prepare(const DrawFragments& draw, const Progress& progress) {
  if (!helper_) {
    helper_.emplace(kGuestJob);
    ask({guest::kStart, bytes_of(stream_.device())}, progress);
  }
  if (ptx_ != draw.module->ptx) {
    ask({guest::kLoad, draw.module->ptx}, progress);
    ptx_ = draw.module->ptx;
  }
  if (allocation_ != draw.allocation) {
    cudaIpcMemHandle_t handle{};
    if (const cudaError_t status = cudaIpcGetMemHandle(&handle, draw.allocation); status != cudaSuccess) {
      cudaGetLastError();
      ptx::refuse(0, fmt::format("this GPU cannot share memory with the process that runs your kernel ({}); "
                                 "--backend cpu runs it on the CPU",
                                 cudaGetErrorString(status)));
    }
    ask({guest::kShare, bytes_of(handle)}, progress);
    allocation_ = draw.allocation;
  }
}

GuestRunner::Outcome GuestRunner::run(const DrawFragments& draw, const Progress& progress) {
  stream_.wait("preparing the fragments");
  const auto start = std::chrono::steady_clock::now();
  prepare(draw, progress);
  const ptx::zbuffer::Frame frame = frame_with_addresses(
      draw.frame, [&](const ptx::zbuffer::Buffer& /*buffer*/, const uint8_t* data, size_t /*bytes*/) {
        return static_cast<ptx::Word>(data - static_cast<const uint8_t*>(draw.allocation));
      });
  Message question{guest::kRun, bytes_of(frame)};
  std::vector<ptx::Launch> launches;
  ptx::zbuffer::list_launches(*draw.module, frame, draw.block_size, launches);
  for (const ptx::Launch& launch : launches) {
    launch.check();
    question.push_back(launch.program->mangled_name);
    question.push_back(bytes_of(guest::Shape{launch.grid.sides[0], launch.block_threads()}));
  }
  Message answer = ask(question, progress);
  if (const auto stop = from_bytes<ptx::Stop>(answer[guest::kStop]); stop != ptx::Stop::kNone) report(stop);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  return {std::move(answer[guest::kPrinted]),
          taken.count() - from_bytes<float>(answer[guest::kMilliseconds])};
}

void GuestRunner::let_go_of(const void* allocation) noexcept {
  if (allocation != allocation_ || !helper_) return;
  allocation_ = nullptr;
  try {
    ask({guest::kShare, ""}, Progress());
  } catch (const std::exception&) {
    // The helper has been killed, which lets go too.
  }
}

}  // namespace pixelrace
