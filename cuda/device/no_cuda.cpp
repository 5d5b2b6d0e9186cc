// Stands in for the CUDA sources where the toolkit is missing.
#include "cuda/base/error.hpp"
#include "cuda/device/gpu.hpp"
#include "cuda/device/maps/mapper.hpp"
#include "cuda/device/user_kernel_server.hpp"

namespace pixelrace {
namespace {

constexpr const char* kProblem = "this build has no CUDA back end: install NVIDIA's driver and build again";

}  // namespace

GpuInfo query_gpu() { return {.problem = kProblem}; }
void serve_user_kernels(HelperChannel& /*channel*/) {}
void prefer_gpu_of_screen() {}
std::unique_ptr<Backend> make_cuda_backend() { throw NoDeviceError(kProblem); }
std::unique_ptr<Packer> make_cuda_packer() { throw NoDeviceError(kProblem); }
std::unique_ptr<Mapper> make_cuda_mapper(int /*device*/, void* /*stream*/) { throw NoDeviceError(kProblem); }
std::shared_ptr<void> allocate_pinned(size_t /*bytes*/) { throw NoDeviceError(kProblem); }
std::string interop_problem(int /*device*/) { return kProblem; }
std::unique_ptr<SharedBuffer> share_gl_buffer(int /*device*/, unsigned /*gl_buffer*/) {
  throw NoDeviceError(kProblem);
}

}  // namespace pixelrace
