#include "cuda/device/user_kernel_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/device/user_kernel_server.hpp"
#include "cuda/emulator/ptx/guards.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/kernels/depth/addresses.hpp"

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
    loaded_.clear(), allocation_ = nullptr;
    throw;
  }
}

void GuestRunner::prepare(const GuestCall& call, const Progress& progress) {
  if (!helper_) {
    helper_.emplace(kGuestJob);
    ask({guest::kStart, bytes_of(stream_.device())}, progress);
  }
  const size_t read_only = std::ranges::count(call.buffers, true, &GuestCall::Buffer::is_read_only);
  if (Message load{guest::kLoad, call.module->ptx, bytes_of(read_only), bytes_of(call.buffers.size())};
      loaded_ != load) {
    ask(load, progress);
    loaded_ = std::move(load);
  }
  if (allocation_ != call.allocation) {
    cudaIpcMemHandle_t handle{};
    if (const cudaError_t status = cudaIpcGetMemHandle(&handle, call.allocation); status != cudaSuccess) {
      cudaGetLastError();
      ptx::refuse(0, fmt::format("this GPU cannot share memory with the process that runs your kernel ({}); "
                                 "--backend cpu runs it on the CPU",
                                 cudaGetErrorString(status)));
    }
    ask({guest::kShare, bytes_of(handle)}, progress);
    allocation_ = call.allocation;
  }
}

GuestRunner::Outcome GuestRunner::run(const GuestCall& call, const Progress& progress) {
  stream_.wait("preparing the kernel's buffers");
  const auto start = std::chrono::steady_clock::now();
  prepare(call, progress);
  Message question{guest::kRun};
  for (const bool is_read_only : {true, false}) {
    for (const GuestCall::Buffer& buffer : call.buffers) {
      if (buffer.is_read_only == is_read_only)
        question.push_back(bytes_of(guest::Buffer{buffer.offset, buffer.bytes, buffer.pointer}));
    }
  }
  for (const ptx::Launch& launch : std::span(call.launches, call.launch_count)) {
    launch.check();
    question.push_back(launch.program->mangled_name);
    question.push_back(bytes_of(guest::Shape{launch.grid.sides, launch.block.sides}));
    question.emplace_back(launch.arguments.begin(), launch.arguments.end());
  }
  Message answer = ask(question, progress);
  if (const auto stop = from_bytes<ptx::Stop>(answer[guest::kStop]); stop != ptx::Stop::kNone) report(stop);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  const double ms = from_bytes<float>(answer[guest::kMilliseconds]);
  return {{std::move(answer[guest::kPrinted]), ms}, taken.count() - ms};
}

GuestRunner::Outcome GuestRunner::run(const DrawFragments& draw, const Progress& progress) {
  std::vector<GuestCall::Buffer> buffers;
  const ptx::zbuffer::Frame frame = frame_with_addresses(
      draw.frame, [&](const ptx::zbuffer::Buffer& buffer, const uint8_t* data, size_t bytes) {
        const size_t offset = data - static_cast<const uint8_t*>(draw.allocation);
        buffers.push_back({offset, bytes, buffer.pointer(), buffer.is_input});
        return ptx::Word{0};
      });
  std::vector<ptx::Launch> launches;
  ptx::zbuffer::list_launches(*draw.module, frame, draw.block_size, launches);
  return run({draw.module, draw.allocation, buffers, launches.data(), launches.size()}, progress);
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
