#pragma once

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

/// The GPU has no room, though the CPU back end may.
struct DeviceMemoryError : Error {
  using Error::Error;
};

}  // namespace pixelrace
