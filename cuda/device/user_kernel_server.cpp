#include "cuda/device/user_kernel_server.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include <thread>

#include "cuda/base/error.hpp"
#include "cuda/base/progress.hpp"
#include "cuda/emulator/ptx/guards.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/os/process.hpp"

// The driver is opened at run time, so that the program starts without one. Its header renames some calls.
#define PR_NAME_OF(call) #call
#define PR_DRIVER(call, ...) check_driver(symbol<decltype(call)>(PR_NAME_OF(call))(__VA_ARGS__))

namespace pixelrace {
namespace {

template <class Function>
Function* symbol(const char* name) {
  static const SharedLibrary kDriver("libcuda.so.1");
  auto* found = kDriver.find<Function>(name);
  if (found == nullptr) throw Error(fmt::format("the driver has no {}", name));
  return found;
}

void check_driver(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* text = "an unknown error";
  symbol<decltype(cuGetErrorString)>("cuGetErrorString")(status, &text);
  throw Error(fmt::format("{} (error {})", text, static_cast<int>(status)));
}

void replace_directive(std::string& ptx, const std::string& directive, const std::string& value) {
  const size_t at = ptx.find("\n" + directive + " ");
  if (at != std::string::npos) ptx.replace(at + 1, ptx.find('\n', at + 1) - at - 1, directive + " " + value);
}

class Server {
 public:
  void answer(const Message& question, Message& answer) {
    const std::string &verb = question.at(0), &first = question.at(1);
    if (verb == gpu_helper::kStart) start(from_bytes<int>(first));
    if (verb == gpu_helper::kLoad)
      load(first, from_bytes<size_t>(question.at(2)), from_bytes<size_t>(question.at(3)));
    if (verb == gpu_helper::kShare) share(first);
    if (verb == gpu_helper::kRun) run(question, answer);
  }

 private:
  struct Launch {
    CUfunction kernel;
    gpu_helper::Shape shape;
    /// A task's kernel takes one struct.
    std::string arguments;
  };

  void start(int number) {
    CUcontext context = nullptr;
    PR_DRIVER(cuInit, 0);
    PR_DRIVER(cuDeviceGet, &device_, number);
    PR_DRIVER(cuDevicePrimaryCtxRetain, &context, device_);
    PR_DRIVER(cuCtxSetCurrent, context);
    for (CUevent& event : events_) PR_DRIVER(cuEventCreate, &event, 0);
    PR_DRIVER(cuMemAlloc, &stop_, sizeof(uint32_t));
    PR_DRIVER(cuStreamCreate, &beside_, CU_STREAM_NON_BLOCKING);
  }

  /// A driver refuses PTX that is marked as newer than itself or the card, even if it uses nothing new.
  void load(std::string ptx, size_t read_only_buffers, size_t buffers) {
    int version = 0, major = 0;
    PR_DRIVER(cuDriverGetVersion, &version);
    PR_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_);
    replace_directive(ptx, ".version", fmt::format("{}.0", version / 1000 - 4));
    if (major < 8) replace_directive(ptx, ".target", "sm_75");
    ptx_ = emu::with_guards(ptx, read_only_buffers, buffers);
    buffers_ = buffers;
    reload();
  }

  void reload() {
    if (module_ != nullptr) PR_DRIVER(cuModuleUnload, std::exchange(module_, nullptr));
    // With more registers than this, the largest block would not launch.
    CUjit_option option = CU_JIT_MAX_REGISTERS;
    auto* registers = reinterpret_cast<void*>(64);  // NOLINT(performance-no-int-to-ptr)
    PR_DRIVER(cuModuleLoadDataEx, &module_, ptx_.c_str(), 1, &option, &registers);
    is_fresh_ = true;
  }

  void share(const std::string& handle) {
    if (base_ != 0) PR_DRIVER(cuIpcCloseMemHandle, std::exchange(base_, 0));
    if (!handle.empty())
      PR_DRIVER(cuIpcOpenMemHandle, &base_, from_bytes<CUipcMemHandle>(handle),
                CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  }

  void set_guards(const std::vector<gpu_helper::Buffer>& buffers) {
    std::vector<emu::Word> words{stop_};
    for (const gpu_helper::Buffer& buffer : buffers)
      words.insert(words.end(), {base_ + buffer.offset, base_ + buffer.offset + buffer.bytes});
    CUdeviceptr table = 0;
    PR_DRIVER(cuModuleGetGlobal, &table, nullptr, module_, emu::kGuardTable);
    PR_DRIVER(cuMemcpyHtoD, table, words.data(), words.size() * sizeof(emu::Word));
    PR_DRIVER(cuMemsetD32, stop_, 0, 1);
  }

  emu::Stop wait_for_the_end() {
    const auto deadline = Clock::now() + emu::kMaxGpuTime;
    const auto query = symbol<decltype(cuEventQuery)>("cuEventQuery");
    bool is_late = false;
    for (; !is_late; std::this_thread::yield()) {
      // The clock is read first, or a kernel that ended while this process was stopped would seem late.
      const bool is_due = Clock::now() > deadline;
      if (query(events_[1]) != CUDA_ERROR_NOT_READY) break;
      is_late = is_due;
    }
    auto word = static_cast<uint32_t>(emu::Stop::kTime);
    // A copy needs no multiprocessor, and they may all be taken.
    if (is_late) PR_DRIVER(cuMemcpyHtoDAsync, stop_, &word, sizeof word, beside_);
    PR_DRIVER(cuCtxSynchronize);
    if (!is_late) PR_DRIVER(cuMemcpyDtoH, &word, stop_, sizeof word);
    return static_cast<emu::Stop>(word);
  }

  void run(const Message& question, Message& answer) {
    // `__device__` variables start afresh in each frame, as they do on the emulator.
    if (!is_fresh_ && ptx_.find("\n.global ") != std::string::npos) reload();
    is_fresh_ = false;
    std::vector<gpu_helper::Buffer> buffers(buffers_);
    for (size_t i = 0; i < buffers_; ++i) buffers[i] = from_bytes<gpu_helper::Buffer>(question.at(1 + i));
    set_guards(buffers);
    std::vector<Launch> launches;
    for (size_t part = 1 + buffers_; part + 2 < question.size(); part += 3) {
      launches.push_back({nullptr, from_bytes<gpu_helper::Shape>(question[part + 1]), question[part + 2]});
      PR_DRIVER(cuModuleGetFunction, &launches.back().kernel, module_, question[part].c_str());
      for (const gpu_helper::Buffer& buffer : buffers)
        launches.back().arguments.replace(buffer.pointer, sizeof base_, bytes_of(base_ + buffer.offset));
    }
    PR_DRIVER(cuEventRecord, events_[0], nullptr);
    for (Launch& launch : launches) {
      const auto& [grid, block] = launch.shape;
      void* argument = launch.arguments.data();
      PR_DRIVER(cuLaunchKernel, launch.kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0,
                nullptr, &argument, nullptr);
    }
    PR_DRIVER(cuEventRecord, events_[1], nullptr);
    answer[gpu_helper::kStop] = bytes_of(wait_for_the_end());
    float ms = 0;
    PR_DRIVER(cuEventElapsedTime, &ms, events_[0], events_[1]);
    answer[gpu_helper::kMilliseconds] = bytes_of(ms);
  }

  CUdevice device_ = 0;
  std::string ptx_;
  size_t buffers_ = 0;
  CUmodule module_ = nullptr;
  bool is_fresh_ = false;
  CUdeviceptr base_ = 0, stop_ = 0;
  CUstream beside_ = nullptr;
  std::array<CUevent, 2> events_{};
};

}  // namespace

void serve_user_kernels(HelperChannel& channel) {
  Server server;
  while (const std::optional<Message> question = channel.receive()) {
    Message answer(gpu_helper::kAnswerParts);
    try {
      server.answer(*question, answer);
    } catch (const Error& error) {
      answer[gpu_helper::kFailure] = error.what();
    }
    answer[gpu_helper::kPrinted] = channel.take_output(emu::kMaxPrintedBytes);
    channel.send(answer);
  }
}

}  // namespace pixelrace
