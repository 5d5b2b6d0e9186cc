#include "app/io/files/input_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <system_error>

#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

void InputFile::open() {
  try {
    file_ = File::open_to_read(path_);
    status_ = file_.status();
  } catch (const std::system_error& error) {
    fail("cannot open it: {}", error.code().message());
  }
  if (!status_.is_regular)
    fail("expected a file, found {}", status_.is_folder ? "a folder" : "a pipe or a device");
}

std::string InputFile::identity() const {
  const auto written = static_cast<std::int64_t>(static_cast<std::uint64_t>(status_.written.seconds) << 30) +
                       status_.written.nanoseconds;
  return fmt::format("{}-{}-{}-{}.{}", status_.inode, size(), written, status_.changed.seconds,
                     status_.changed.nanoseconds);
}

void InputFile::read(std::uint64_t offset, char* into, std::size_t count) const {
  if (count > bytes_from(offset)) {
    fail("byte {}: expected {} more bytes, found the end of the file at byte {}", offset, count, size());
  }
  if (!file_.read_at(offset, {into, count}))
    fail("byte {}: reading failed, or the file shrank while it was being read", offset);
}

std::string InputFile::read_text(std::size_t most_bytes) const {
  if (size() > most_bytes) {
    const bool is_small = most_bytes < 1 << 20;
    fail("expected at most {} {}, found {} bytes", most_bytes >> (is_small ? 10 : 20),
         is_small ? "KiB" : "MiB", size());
  }
  std::string text = read_up_to(0, most_bytes);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

// Scenes store this, so it must never change.
std::string InputFile::fingerprint() const {
  constexpr std::uint64_t kPiece = 16384;
  uLong checksum = 0;
  for (const std::uint64_t offset : {std::uint64_t{0}, size() / 2, size() - std::min(size(), kPiece)}) {
    const std::string piece = read_up_to(offset, kPiece);
    checksum = crc32(checksum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }
  return fmt::format("{}-{:08x}", size(), checksum);
}

void InputFile::check_unchanged() const {
  if (const FileStatus now = file_.status(); now.size != size() || now.written != status_.written)
    fail("the file changed while it was being read; open it again once it is complete");
}

std::string InputFile::read_up_to(std::uint64_t offset, std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, bytes_from(offset)), '\0');
  if (!bytes.empty()) read(offset, bytes.data(), bytes.size());
  return bytes;
}

std::string InputFile::cut_short(std::uint64_t found, std::uint64_t promised) const {
  if (found == 0) fail("cut short at byte {}: expected {} points, found not one whole", size(), promised);
  return message("the file is cut short: expected {} points, found {}.", promised, found);
}

void InputFile::throw_error(const std::string& text) { throw Error(text); }

}  // namespace pixelrace
