#pragma once

#include <atomic>

#include "cuda/os/file.hpp"

namespace pixelrace {

/// A file on its way to a name in `folder`. It vanishes unless it gets one, even if a signal ends the
/// program. Failures throw std::system_error.
class PartFile {
 public:
  explicit PartFile(const fs::path& folder);
  PartFile(const PartFile&) = delete;
  PartFile& operator=(const PartFile&) = delete;
  ~PartFile();

  const File& file() const { return file_; }
  /// Ends the writing.
  void close();
  /// Where it can be read between close() and taking its name.
  const fs::path& closed_name() const { return aside_; }
  void replace(const fs::path& file);
  /// Returns false if the name is taken.
  bool take_free_name(const fs::path& file);

 private:
  fs::path aside_;
  File file_;
  /// It is in no folder yet, so not even a kill leaves it behind.
  bool is_nameless_ = true;
  std::atomic<const char*>* registration_ = nullptr;
};

/// For a program that is about to end without running its destructors.
void remove_unfinished_files();

}  // namespace pixelrace
