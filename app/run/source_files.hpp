#pragma once

#include <optional>

#include "cuda/emulator/ptx/source.hpp"
#include "cuda/os/file.hpp"

namespace pixelrace {

/// Says whether the file is a source or a header, and no library's.
bool is_users_source(const fs::path& file);

/// The user's own files among those that a compiler names. A library's lines are never blamed.
class SourceFiles {
 public:
  /// Files are named by their way from this folder, or else from the working folder.
  explicit SourceFiles(const fs::path& folder = {})
      : folder_(folder.empty() ? fs::current_path() : fs::weakly_canonical(folder)) {
    source_->files_by_path.emplace();
  }

  /// These give the file's index in the source, or nothing for a library's.
  std::optional<size_t> add(const std::string& path);
  std::optional<size_t> find(const std::string& path) const;
  void add_files_of(std::string_view ptx);
  emu::SourcePtr source() const { return source_; }

 private:
  fs::path folder_;
  std::shared_ptr<emu::Source> source_ = std::make_shared<emu::Source>();
  /// One file may go by several paths.
  std::map<fs::path, size_t> indices_;
};

}  // namespace pixelrace
