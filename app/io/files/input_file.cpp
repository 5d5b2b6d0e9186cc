#include "app/io/files/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "cuda/base/error.hpp"

namespace pixelrace {

namespace fs = std::filesystem;

InputFile::InputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (error) fail("cannot open it: {}", error.message());
  if (!fs::is_regular_file(status)) {
    fail("expected a file, found {}", fs::is_directory(status) ? "a folder" : "a pipe or a device");
  }
  size_ = fs::file_size(path_, error);
  if (error) fail("cannot open it: {}", error.message());
}

void InputFile::read(std::uint64_t offset, char* into, std::size_t count) const {
  if (count > bytes_from(offset)) {
    fail("byte {}: expected {} more bytes, found the end of the file at byte {}", offset, count, size_);
  }
  // Opening costs far less than reading a block does, and leaves the threads nothing to share.
  std::ifstream stream(path_, std::ios::binary);
  if (!stream) fail("cannot open it: {}", std::generic_category().message(errno));
  stream.seekg(static_cast<std::streamoff>(offset));
  if (!stream.read(into, static_cast<std::streamsize>(count))) {
    fail("byte {}: reading failed, or the file shrank while it was being read", offset);
  }
}

std::string InputFile::read_up_to(std::uint64_t offset, std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, bytes_from(offset)), '\0');
  if (!bytes.empty()) read(offset, bytes.data(), bytes.size());
  return bytes;
}

std::string InputFile::cut_short(std::uint64_t found, std::uint64_t promised) const {
  if (found == 0) fail("cut short at byte {}: expected {} points, found not one whole", size_, promised);
  return message("the file is cut short: expected {} points, found {}.", promised, found);
}

void InputFile::throw_error(const std::string& text) { throw Error(text); }

}  // namespace pixelrace
