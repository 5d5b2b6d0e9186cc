#include "cuda/device/helper_jobs.hpp"

#include <string_view>

#include "cuda/device/user_kernel_server.hpp"
#include "cuda/emulator/compiler/nvrtc.hpp"

namespace pixelrace {

bool serve_as_helper(int argc, const char* const* argv) {
  Helper::is_served = true;
  if (argc != 3 || argv[1] != std::string_view(Helper::kHelperFlag)) return false;
  HelperChannel channel;
  if (argv[2] == std::string_view(emu::kCompilerJob)) emu::serve_compiler(channel);
  if (argv[2] == std::string_view(kUserKernelJob)) serve_user_kernels(channel);
  return true;
}

}  // namespace pixelrace
