#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "cuda/os/file.hpp"

namespace pixelrace {

/// The most that a header, a line of text or a calibration file may hold.
constexpr std::size_t kMaxTextBytes = std::size_t{1} << 20;
/// The same for a scene or a lesson, which may list many thousands of files.
constexpr std::size_t kMaxSceneBytes = std::size_t{16} << 20;

/// A file that any number of threads may read at once, and the source of every message about it. It stays
/// the same file even if another takes its name.
class InputFile {
 public:
  template <std::convertible_to<fs::path> Path>
  InputFile(const Path& path) : path_(path) {
    open();
  }

  const fs::path& path() const { return path_; }
  std::uint64_t size() const { return status_.size; }
  std::uint64_t bytes_from(std::uint64_t offset) const {
    return offset < status_.size ? status_.size - offset : 0;
  }

  /// Fails unless all the bytes are there.
  void read(std::uint64_t offset, char* into, std::size_t count) const;
  /// Gives fewer bytes where the file ends first.
  std::string read_up_to(std::uint64_t offset, std::size_t count) const;
  /// The whole file, less any byte-order mark.
  std::string read_text(std::size_t most_bytes = kMaxTextBytes) const;

  /// Enough to know the file again, under any name: its size, and a checksum of its start, middle and end.
  std::string fingerprint() const;
  /// Differs once the file has been written to or replaced, even if its date was put back.
  std::string identity() const;
  /// Fails if it has been written to since it was opened.
  void check_unchanged() const;

  template <class... Args>
  std::string message(fmt::format_string<Args...> text, Args&&... args) const {
    return path_.string() + ": " + fmt::format(text, std::forward<Args>(args)...);
  }
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> text, Args&&... args) const {
    throw_error(message(text, std::forward<Args>(args)...));
  }

  /// The warning for a file that holds fewer points than it promises. Fails if it holds none.
  std::string cut_short(std::uint64_t found, std::uint64_t promised) const;

 private:
  void open();
  [[noreturn]] static void throw_error(const std::string& text);

  fs::path path_;
  File file_;
  FileStatus status_{};
};

}  // namespace pixelrace
