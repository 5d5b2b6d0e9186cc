#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace pixelrace {

/// A file that any number of threads may read at once, and the source of every message about it.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }
  std::uint64_t bytes_from(std::uint64_t offset) const { return offset < size_ ? size_ - offset : 0; }

  /// Fails unless all the bytes are there.
  void read(std::uint64_t offset, char* into, std::size_t count) const;
  /// Gives fewer bytes where the file ends first.
  std::string read_up_to(std::uint64_t offset, std::size_t count) const;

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
  [[noreturn]] static void throw_error(const std::string& text);

  std::filesystem::path path_;
  std::uint64_t size_ = 0;
};

}  // namespace pixelrace
