#pragma once

#include <cerrno>
#include <thread>

#include "cuda/base/error.hpp"
#include "cuda/os/file.hpp"

namespace pixelrace {

/// Keeps other programs from reading and rewriting a file in the folder at the same time. Where the folder is
/// missing, or its file system has no locks, it does nothing.
class FolderLock {
 public:
  /// Throws Error rather than wait long, since the holder may have been suspended.
  explicit FolderLock(const fs::path& folder) {
    try {
      folder_ = File::open_to_read(folder);
    } catch (const std::system_error&) {
      return;
    }
    for (int tries = 0; folder_.try_lock() == File::Lock::kBusy; ++tries) {
      if (tries == 200) throw Error(folder.string() + ": another window is writing here");
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

 private:
  File folder_;
};

}  // namespace pixelrace
