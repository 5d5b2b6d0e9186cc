#include "cuda/device/guest_server.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "cuda/ptx/program/limits.hpp"
#include "cuda/ptx/tasks/zbuffer.hpp"

// The driver is opened at run time, so that the program starts without one. Its header renames some calls.
#define PR_NAME_OF(call) #call
#define PR_DRIVER(call, ...) check(symbol<decltype(call)>(PR_NAME_OF(call))(__VA_ARGS__))

namespace pixelrace {
namespace {

template <class Function>
Function* symbol(const char* name) {
  static void* const kDriver = dlopen("libcuda.so.1", RTLD_NOW);
  void* found = kDriver != nullptr ? dlsym(kDriver, name) : nullptr;
  if (found == nullptr) throw Error(fmt::format("the driver has no {}", name));
  return reinterpret_cast<Function*>(found);
}

void check(CUresult status) {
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
    if (verb == guest::kStart) start(from_bytes<int>(first));
    if (verb == guest::kLoad) load(first);
    if (verb == guest::kShare) share(first);
    if (verb == guest::kRun) answer[guest::kMilliseconds] = bytes_of(run(question));
  }

 private:
  void start(int number) {
    CUcontext context = nullptr;
    PR_DRIVER(cuInit, 0);
    PR_DRIVER(cuDeviceGet, &device_, number);
    PR_DRIVER(cuDevicePrimaryCtxRetain, &context, device_);
    PR_DRIVER(cuCtxSetCurrent, context);
    for (CUevent& event : events_) PR_DRIVER(cuEventCreate, &event, 0);
  }

  /// A driver refuses PTX that is marked as newer than itself or the card, even if it uses nothing new.
  void load(std::string ptx) {
    int version = 0, major = 0;
    PR_DRIVER(cuDriverGetVersion, &version);
    PR_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_);
    replace_directive(ptx, ".version", fmt::format("{}.0", version / 1000 - 4));
    if (major < 8) replace_directive(ptx, ".target", "sm_75");
    ptx_ = std::move(ptx);
    reload();
  }

  void reload() {
    if (module_ != nullptr) PR_DRIVER(cuModuleUnload, std::exchange(module_, nullptr));
    PR_DRIVER(cuModuleLoadData, &module_, ptx_.c_str());
    is_fresh_ = true;
  }

  void share(const std::string& handle) {
    if (base_ != 0) PR_DRIVER(cuIpcCloseMemHandle, std::exchange(base_, 0));
    if (!handle.empty())
      PR_DRIVER(cuIpcOpenMemHandle, &base_, from_bytes<CUipcMemHandle>(handle),
                CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  }

  float run(const Message& question) {
    // `__device__` variables start afresh in each frame, as they do on the machine.
    if (!is_fresh_ && ptx_.find("\n.global ") != std::string::npos) reload();
    is_fresh_ = false;
    auto frame = from_bytes<ptx::zbuffer::Frame>(question[1]);
    for (const ptx::zbuffer::Buffer& buffer : ptx::zbuffer::kBuffers) frame.*buffer.address += base_;
    std::array<void*, 1> arguments{&frame};
    std::vector<std::pair<CUfunction, guest::Shape>> launches;
    for (size_t part = 2; part + 1 < question.size(); part += 2) {
      launches.emplace_back(nullptr, from_bytes<guest::Shape>(question[part + 1]));
      PR_DRIVER(cuModuleGetFunction, &launches.back().first, module_, question[part].c_str());
    }
    PR_DRIVER(cuEventRecord, events_[0], nullptr);
    for (const auto& [kernel, shape] : launches)
      PR_DRIVER(cuLaunchKernel, kernel, shape.blocks, 1, 1, shape.block_threads, 1, 1, 0, nullptr,
                arguments.data(), nullptr);
    PR_DRIVER(cuEventRecord, events_[1], nullptr);
    PR_DRIVER(cuStreamSynchronize, nullptr);
    float ms = 0;
    PR_DRIVER(cuEventElapsedTime, &ms, events_[0], events_[1]);
    return ms;
  }

  CUdevice device_ = 0;
  std::string ptx_;
  CUmodule module_ = nullptr;
  bool is_fresh_ = false;
  CUdeviceptr base_ = 0;
  std::array<CUevent, 2> events_{};
};

}  // namespace

void serve_guests(HelperLine& line) {
  Server server;
  while (const std::optional<Message> question = line.receive()) {
    Message answer(guest::kAnswerParts);
    try {
      server.answer(*question, answer);
    } catch (const Error& error) {
      answer[guest::kFailure] = error.what();
    }
    answer[guest::kPrinted] = line.take_output(ptx::kMaxPrintedBytes);
    line.send(answer);
  }
}

}  // namespace pixelrace
