#include "cuda/os/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace pixelrace {
namespace {

FileStatus converted(const struct stat& status) {
  return {S_ISREG(status.st_mode),
          S_ISDIR(status.st_mode),
          static_cast<fs::perms>(status.st_mode & 07777),
          status.st_dev,
          status.st_ino,
          static_cast<std::uint64_t>(status.st_size),
          {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
          {status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

File open_file(const fs::path& path, int flags, mode_t mode = 0) {
  File file(open(path.c_str(), flags | O_CLOEXEC, mode));
  check_system_call(file.is_open());
  return file;
}

}  // namespace

void check_system_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

std::optional<FileStatus> status_of(const fs::path& path) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0) return converted(status);
  check_system_call(errno == ENOENT);
  return std::nullopt;
}

void require_write_access(const fs::path& path) { check_system_call(access(path.c_str(), W_OK) == 0); }

bool output_goes_to_a_terminal() { return ::isatty(STDOUT_FILENO) != 0; }
bool errors_go_to_a_terminal() { return isatty(STDERR_FILENO) != 0; }

File::~File() {
  if (is_open()) ::close(descriptor_);
}

File File::open_to_read(const fs::path& path) { return open_file(path, O_RDONLY | O_NONBLOCK); }
File File::open_to_write(const fs::path& path) { return open_file(path, O_WRONLY); }

File File::create(const fs::path& path, fs::perms permissions) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file that grows too large is then an error like any other
  return open_file(path, O_CREAT | O_EXCL | O_RDWR, static_cast<mode_t>(permissions));
}

FileStatus File::status() const {
  struct stat status {};
  check_system_call(fstat(descriptor_, &status) == 0);
  return converted(status);
}

bool File::read_at(std::uint64_t offset, std::span<char> into) const {
  for (ssize_t got = 0; !into.empty(); into = into.subspan(got), offset += got) {
    got = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (got <= 0) return false;
  }
  return true;
}

void File::write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes) const {
  for (ssize_t written = 0; !bytes.empty(); bytes = bytes.subspan(written), offset += written) {
    written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    check_system_call(written > 0);
  }
}

void File::write(std::span<const char> bytes) const {
  for (ssize_t written = 0; !bytes.empty(); bytes = bytes.subspan(written)) {
    written = ::write(descriptor_, bytes.data(), bytes.size());
    check_system_call(written >= 0);
  }
}

std::int64_t File::seek(std::int64_t offset, std::ios::seekdir from) const {
  const off_t place = lseek(descriptor_, offset,
                            from == std::ios::beg   ? SEEK_SET
                            : from == std::ios::cur ? SEEK_CUR
                                                    : SEEK_END);
  check_system_call(place >= 0);
  return place;
}

void File::set_permissions(fs::perms permissions) const {
  fchmod(descriptor_, static_cast<mode_t>(permissions));
}

File::Lock File::try_lock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return Lock::kTaken;
  return errno == EWOULDBLOCK ? Lock::kBusy : Lock::kUnsupported;
}

void File::close() { check_system_call(::close(std::exchange(descriptor_, -1)) == 0); }

}  // namespace pixelrace
