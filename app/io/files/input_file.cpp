#include "app/io/files/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <system_error>

#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

std::int64_t written_at(const struct stat& status) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(status.st_mtim.tv_sec) << 30) +
         status.st_mtim.tv_nsec;
}

}  // namespace

void InputFile::open() {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  descriptor_ = File(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!descriptor_.is_open() || fstat(descriptor_.number(), &status) != 0)
    fail("cannot open it: {}", std::generic_category().message(errno));
  if (!S_ISREG(status.st_mode))
    fail("expected a file, found {}", S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
  size_ = status.st_size;
  written_at_ = written_at(status);
  identity_ = fmt::format("{}-{}-{}-{}.{}", status.st_ino, size_, written_at_, status.st_ctim.tv_sec,
                          status.st_ctim.tv_nsec);
}

void InputFile::read(std::uint64_t offset, char* into, std::size_t count) const {
  if (count > bytes_from(offset)) {
    fail("byte {}: expected {} more bytes, found the end of the file at byte {}", offset, count, size_);
  }
  for (std::size_t done = 0; done < count;) {
    const ssize_t got =
        pread(descriptor_.number(), into + done, count - done, static_cast<off_t>(offset + done));
    if (got <= 0) fail("byte {}: reading failed, or the file shrank while it was being read", offset + done);
    done += got;
  }
}

std::string InputFile::read_text(std::size_t most_bytes) const {
  if (size_ > most_bytes) {
    const bool is_small = most_bytes < 1 << 20;
    fail("expected at most {} {}, found {} bytes", most_bytes >> (is_small ? 10 : 20),
         is_small ? "KiB" : "MiB", size_);
  }
  std::string text = read_up_to(0, most_bytes);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

// Scenes store this, so it must never change.
std::string InputFile::fingerprint() const {
  constexpr std::uint64_t kPiece = 16384;
  uLong checksum = 0;
  for (const std::uint64_t offset : {std::uint64_t{0}, size_ / 2, size_ - std::min(size_, kPiece)}) {
    const std::string piece = read_up_to(offset, kPiece);
    checksum = crc32(checksum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }
  return fmt::format("{}-{:08x}", size_, checksum);
}

void InputFile::check_unchanged() const {
  struct stat status {};
  if (fstat(descriptor_.number(), &status) == 0 &&
      (static_cast<std::uint64_t>(status.st_size) != size_ || written_at(status) != written_at_))
    fail("the file changed while it was being read; open it again once it is complete");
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
