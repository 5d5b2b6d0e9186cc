// Pixelrace's side of a program that `run` has started.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "cuda/os/file.hpp"
#include "cuda/os/preload/protocol.hpp"

namespace pixelrace {

/// The socket of one of the program's threads. Whatever is sent after it has closed is dropped.
class Connection {
 public:
  Connection(File socket, int process) : socket_(std::move(socket)), process_(process) {}

  int process() const { return process_; }
  /// Gives nothing once the thread has gone.
  std::optional<preload::Request> receive() const;
  /// Commands gather until flush().
  void add(const preload::Command& command, std::string_view text = {});
  void flush();
  bool has_closed(std::chrono::milliseconds patience = {}) const;
  /// Any thread may call it, and so end a receive().
  void shut_down() const;

 private:
  File socket_;
  int process_;
  std::string unsent_;
};

/// A socket with no file, which takes only this user's processes.
class Listener {
 public:
  Listener();

  const std::string& name() const { return name_; }
  std::optional<Connection> accept(std::chrono::milliseconds patience) const;

 private:
  File socket_;
  std::string name_;
};

/// The memory of one of the program's processes.
class Guest {
 public:
  /// Takes what the process has said in its greeting. Throws std::system_error.
  Guest(int process, const preload::Request& hello);

  /// These two pass over any protection, and return false where there is no memory.
  bool read(std::uint64_t address, std::span<std::uint8_t> into) const;
  bool write(std::uint64_t address, std::span<const std::uint8_t> from) const;
  std::string text_at(std::uint64_t address) const;
  /// Writes the file that the program knows by this path, as the program would. Returns false if that fails.
  bool write_file(const std::string& own, std::string_view text) const;

  /// If the address is one that the GNU C library's `malloc` gave, and its block is too small for so many
  /// bytes, gives the block's size. That is rounded up from what was asked for.
  std::optional<std::uint64_t> overrun_block(std::uint64_t address, std::uint64_t bytes) const;

  /// Both processes have this memory mapped. In the program it starts at shared_address().
  std::span<std::uint8_t> shared() const { return {shared_.get(), shared_bytes_}; }
  std::uint64_t shared_address() const { return shared_address_; }
  /// Says whether either process has read or written a page of that part.
  bool has_touched(std::uint64_t offset, std::uint64_t bytes) const;
  void release(std::uint64_t offset, std::uint64_t bytes) const;

  struct Mapping {
    std::uint64_t begin, end, offset;
    std::string permissions, path;
  };
  std::vector<Mapping> mappings() const;
  size_t thread_count() const;

 private:
  std::string folder_;
  File memory_, shared_file_;
  std::uint64_t shared_address_, shared_bytes_;
  std::shared_ptr<std::uint8_t> shared_;
};

/// A file that lies in memory alone. This process's children can open it by its path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents);
  std::string path() const;

 private:
  File file_;
};

}  // namespace pixelrace
