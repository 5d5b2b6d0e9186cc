#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <thread>

#include "cuda/base/error.hpp"
#include "cuda/os/file.hpp"

namespace pixelrace {

/// Keeps other programs from reading and rewriting a file in the folder at the same time. Where the folder is
/// missing, or its file system has no locks, it does nothing.
class FolderLock {
 public:
  /// Throws Error rather than wait long, since the holder may have been suspended.
  explicit FolderLock(const std::filesystem::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    for (int tries = 0; flock(descriptor_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         ++tries) {
      if (tries == 200) throw Error(folder.string() + ": another window is writing here");
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

 private:
  File descriptor_;
};

}  // namespace pixelrace
