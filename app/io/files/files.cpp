#include "app/io/files/files.hpp"

#include <cerrno>
#include <fstream>
#include <random>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const fs::path& path, const std::error_code& cause) {
  throw Error(fmt::format("{}: cannot write it: {}", path.string(), cause.message()));
}

void write_directly(const fs::path& to, const fs::path& shown,
                    const std::function<void(std::ostream&)>& write) {
  errno = 0;
  std::ofstream stream(to, std::ios::binary);
  if (stream) {
    write(stream);
    stream.close();
  }
  if (!stream) fail_to_write(shown, {errno != 0 ? errno : EIO, std::generic_category()});
}

}  // namespace

std::string read_small_file(const fs::path& path) {
  const InputFile file(path);
  if (file.size() > kMaxTextBytes) file.fail("expected at most 1 MiB, found {} bytes", file.size());
  std::string text = file.read_up_to(0, kMaxTextBytes);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::error_code error;
  const fs::file_status earlier = fs::status(path, error);
  // A rename would replace a pipe or a device rather than write to it.
  if (fs::exists(earlier) && !fs::is_regular_file(earlier)) return write_directly(path, path, write);

  const fs::path target = fs::exists(earlier) ? fs::canonical(path, error) : path;
  const fs::path aside = target.parent_path() / fmt::format(".pixelrace-{:08x}.part", std::random_device()());
  try {
    write_directly(aside, path, write);
    if (fs::exists(earlier)) fs::permissions(aside, earlier.permissions(), error);
    fs::rename(aside, target, error);
    if (error) fail_to_write(path, error);
  } catch (...) {
    fs::remove(aside, error);
    throw;
  }
}

}  // namespace pixelrace
