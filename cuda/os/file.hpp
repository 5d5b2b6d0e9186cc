#pragma once

#include <cstdint>
#include <filesystem>
#include <ios>
#include <optional>
#include <span>
#include <utility>

namespace pixelrace {

namespace fs = std::filesystem;

/// Throws the std::system_error of errno unless `succeeded`.
void check_system_call(bool succeeded);

/// What `stat` says of a file.
struct FileStatus {
  struct Time {
    std::int64_t seconds, nanoseconds;
    bool operator==(const Time&) const = default;
  };
  bool is_regular, is_folder;
  fs::perms permissions;
  std::uint64_t device, inode, size;
  /// The contents were last written at the first, and anything about the file last changed at the second.
  Time written, changed;
};

/// Gives nothing if there is no such file. Any other failure throws std::system_error.
std::optional<FileStatus> status_of(const fs::path& path);
/// Throws std::system_error unless this process may write the file.
void require_write_access(const fs::path& path);
bool output_goes_to_a_terminal();
bool errors_go_to_a_terminal();

/// An open file descriptor, which is closed at the end. Failures throw std::system_error.
class File {
 public:
  /// Takes over a descriptor, or -1 for none.
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  /// Opens a file or a folder, and does not wait for a pipe's writer.
  static File open_to_read(const fs::path& path);
  /// Opens what exists already, such as a pipe or a device.
  static File open_to_write(const fs::path& path);
  /// Fails if the name is taken.
  static File create(const fs::path& path, fs::perms permissions);

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  FileStatus status() const;
  /// Returns false if reading fails or the file ends first. Any number of threads may call it at once.
  bool read_at(std::uint64_t offset, std::span<char> into) const;
  void write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes) const;
  void write(std::span<const char> bytes) const;
  std::int64_t seek(std::int64_t offset, std::ios::seekdir from) const;
  /// Does nothing on a file system that has no permissions.
  void set_permissions(fs::perms permissions) const;

  enum class Lock : std::uint8_t { kTaken, kBusy, kUnsupported };
  /// The lock lasts until the file is closed.
  Lock try_lock() const;
  /// Unlike the destructor, this reports a write that failed late.
  void close();

 private:
  int descriptor_;
};

}  // namespace pixelrace
