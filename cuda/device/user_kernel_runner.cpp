#include "cuda/device/user_kernel_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/device/user_kernel_server.hpp"
#include "cuda/emulator/ptx/guards.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/kernels/depth/launches.hpp"

namespace pixelrace {
namespace {

[[noreturn]] void report(emu::Stop stop) {
  if (stop == emu::Stop::kTime)
    throw emu::KernelError(
        emu::Verdict::kInconclusive, 0,
        fmt::format("the kernel was stopped after {} seconds on the GPU", emu::kMaxGpuTime.count()));
  throw emu::KernelError(emu::Verdict::kFault, 0,
                         stop == emu::Stop::kAccess
                             ? "on the GPU, a thread made an access that is misaligned or outside its buffer"
                         : stop == emu::Stop::kTrap
                             ? "on the GPU, a thread failed an assert or trapped"
                             : "on the GPU, a thread was not in the mask of its own warp primitive");
}

}  // namespace

Message UserKernelRunner::ask(const Message& question, const Progress& progress) {
  using emu::Verdict;
  const bool runs = question[0] == gpu_helper::kRun;
  const std::chrono::seconds patience = runs ? 2 * emu::kMaxGpuTime : 3 * emu::kMaxCompileTime;
  try {
    Helper::Answer answer = helper_.value().ask(question, patience, [&] { progress.check(); });
    if (runs && answer.no_answer == Helper::NoAnswer::kOutOfTime) report(emu::Stop::kTime);
    const std::string failure =
        answer.no_answer ? "its driver crashed or did not answer" : answer.message.at(gpu_helper::kFailure);
    if (failure.empty()) return std::move(answer.message);
    if (runs) throw emu::KernelError(Verdict::kFault, 0, "the GPU stopped the kernel: " + failure);
    emu::refuse(0, "the GPU cannot take the kernel: " + failure + "; --backend cpu runs it on the CPU");
  } catch (...) {
    helper_.reset();
    loaded_.clear();
    allocation_ = nullptr;
    throw;
  }
}

void UserKernelRunner::prepare(const UserKernelCall& call, const Progress& progress) {
  if (!helper_) {
    helper_.emplace(kUserKernelJob);
    ask({gpu_helper::kStart, bytes_of(stream_.device())}, progress);
  }
  const size_t read_only = std::ranges::count(call.buffers, true, &UserKernelCall::Buffer::is_read_only);
  if (Message load{gpu_helper::kLoad, call.module->ptx, bytes_of(read_only), bytes_of(call.buffers.size())};
      loaded_ != load) {
    ask(load, progress);
    loaded_ = std::move(load);
  }
  if (allocation_ != call.allocation) {
    cudaIpcMemHandle_t handle{};
    if (const cudaError_t status = cudaIpcGetMemHandle(&handle, call.allocation); status != cudaSuccess) {
      cudaGetLastError();
      emu::refuse(0, fmt::format("this GPU cannot share memory with the process that runs your kernel ({}); "
                                 "--backend cpu runs it on the CPU",
                                 cudaGetErrorString(status)));
    }
    ask({gpu_helper::kShare, bytes_of(handle)}, progress);
    allocation_ = call.allocation;
  }
}

UserKernelRunner::Outcome UserKernelRunner::run(const UserKernelCall& call, const Progress& progress) {
  stream_.wait("preparing the kernel's buffers");
  const Stopwatch watch;
  prepare(call, progress);
  Message question{gpu_helper::kRun};
  for (const bool is_read_only : {true, false}) {
    for (const UserKernelCall::Buffer& buffer : call.buffers) {
      if (buffer.is_read_only == is_read_only)
        question.push_back(bytes_of(gpu_helper::Buffer{buffer.offset, buffer.bytes, buffer.pointer}));
    }
  }
  for (const emu::Launch& launch : std::span(call.launches, call.launch_count)) {
    launch.check();
    question.push_back(launch.program->mangled_name);
    question.push_back(bytes_of(gpu_helper::Shape{launch.grid.sides, launch.block.sides}));
    question.emplace_back(launch.arguments.begin(), launch.arguments.end());
  }
  Message answer = ask(question, progress);
  if (const auto stop = from_bytes<emu::Stop>(answer[gpu_helper::kStop]); stop != emu::Stop::kNone)
    report(stop);

  const double ms = from_bytes<float>(answer[gpu_helper::kMilliseconds]);
  return {{std::move(answer[gpu_helper::kPrinted]), ms}, watch.ms() - ms};
}

UserKernelRunner::Outcome UserKernelRunner::run(const DrawFragments& draw, const Progress& progress) {
  std::vector<UserKernelCall::Buffer> buffers;
  buffers.reserve(kFrameArrays.size());
  for (const FrameArray& array : kFrameArrays) {
    const size_t offset = array.data(draw.frame) - static_cast<const uint8_t*>(draw.allocation);
    buffers.push_back({offset, array.bytes(draw.frame), array.pointer, array.is_input});
  }
  std::vector<emu::Launch> launches;
  list_depth_launches(*draw.module, draw.frame, draw.block_size, launches);
  return run({draw.module.get(), draw.allocation, buffers, launches.data(), launches.size()}, progress);
}

void UserKernelRunner::let_go_of(const void* allocation) noexcept {
  if (allocation != allocation_ || !helper_) return;
  allocation_ = nullptr;
  try {
    ask({gpu_helper::kShare, ""}, Progress());
  } catch (const std::exception&) {
    // The helper has been killed, which lets go too.
  }
}

}  // namespace pixelrace
