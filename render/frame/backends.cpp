#include "render/frame/backends.hpp"

#include "cuda/base/error.hpp"
#include "cuda/device/gpu.hpp"

namespace pixelrace {

std::unique_ptr<Backend> make_backend(BackendChoice choice) {
  if (choice == BackendChoice::kCpu) return make_cpu_backend();
  const std::string problem = query_gpu().problem;
  if (problem.empty()) return make_cuda_backend();
  if (choice == BackendChoice::kCuda) throw Error("the CUDA back end was asked for, but " + problem);
  return make_cpu_backend();
}

}  // namespace pixelrace
