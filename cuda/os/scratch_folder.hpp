#pragma once

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <utility>

#include "cuda/os/file.hpp"

namespace pixelrace {

/// A new, empty folder among the temporary files. It is removed at the end with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = fs::temp_directory_path() / "pixelrace-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }
  /// It stays.
  fs::path release() { return std::exchange(path_, {}); }

 private:
  fs::path path_;
};

}  // namespace pixelrace
