// The CUDA toolkit that builds a whole program.
#pragma once

#include "cuda/os/child.hpp"

namespace pixelrace {

/// Looks in PIXELRACE_NVCC, then for NVIDIA's wheels, then on the PATH and where toolkits are installed.
std::optional<fs::path> find_nvcc();
/// Gives the command that installs one.
std::string nvcc_installer();
/// Gives its version and its place, or says that there is none.
std::string describe_nvcc();

/// Gives the shared runtime in the folder, if it has one. A wheel has no name for it without a version.
std::optional<fs::path> shared_runtime_in(const fs::path& folder);

}  // namespace pixelrace
