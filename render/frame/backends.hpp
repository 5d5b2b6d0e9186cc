#pragma once

#include "cuda/device/backend.hpp"

namespace pixelrace {

enum class BackendChoice : uint8_t { kAuto, kCuda, kCpu };
inline constexpr std::array kBackendNames{"auto", "cuda", "cpu"};

std::unique_ptr<Backend> make_cpu_backend();

/// Throws Error if CUDA was asked for by name and is missing.
std::unique_ptr<Backend> make_backend(BackendChoice choice);

}  // namespace pixelrace
