#include "render/frame/engine.hpp"

#include "cuda/device/gpu.hpp"
#include "render/cpu/cpu_backend.hpp"

namespace pixelrace {

Engine::ProgressScope::~ProgressScope() {
  backend_.watch(nullptr);
  try {
    backend_.finish();  // work that was cut short may have left kernels writing to the caller's memory
  } catch (const DeviceError&) {
    // The next work meets the same error.
  }
}

Engine::Engine(BackendChoice choice) : may_fall_back_(choice == BackendChoice::kAuto) {
  if (choice != BackendChoice::kCpu) {
    start_gpu();
    return;
  }
  renderer_ = std::make_unique<Renderer>(make_cpu_backend());
  why_no_gpu_ = "the CPU back end is in use";
}

void Engine::start_gpu() {
  try {
    renderer_ = std::make_unique<Renderer>(make_cuda_backend());
    why_no_gpu_.clear();
  } catch (const DeviceError& error) {
    if (!fall_back(error)) throw Error(std::string("the CUDA back end was asked for, but ") + error.what());
  }
}

bool Engine::fall_back(const DeviceError& error) {
  if (!may_fall_back_) return false;
  renderer_ = std::make_unique<Renderer>(make_cpu_backend());
  why_no_gpu_ = error.what();
  gpu_was_full_ = dynamic_cast<const DeviceMemoryError*>(&error) != nullptr;
  if (dynamic_cast<const NoDeviceError*>(&error) == nullptr)
    warnings_.push_back(why_no_gpu_ + "; using the CPU back end");
  return true;
}

void Engine::try_gpu_again() {
  if (std::exchange(gpu_was_full_, false)) start_gpu();
}

}  // namespace pixelrace
