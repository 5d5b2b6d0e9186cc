#pragma once

#include <new>
#include <stdexcept>

namespace pixelrace {

/// A file or a device failed: exit status 1.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The request itself is wrong: exit status 2.
struct UsageError : Error {
  using Error::Error;
};

/// The GPU failed, though the CPU back end may work.
struct DeviceError : Error {
  using Error::Error;
};

/// The GPU has no room, and works on otherwise.
struct DeviceMemoryError : DeviceError {
  using DeviceError::DeviceError;
};

/// There is no GPU to fail: no card, no driver, or a build without CUDA.
struct NoDeviceError : DeviceError {
  using DeviceError::DeviceError;
};

inline const char* message_of(const std::exception& error) {
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return is_memory ? "there is not enough memory for that" : error.what();
}

}  // namespace pixelrace
