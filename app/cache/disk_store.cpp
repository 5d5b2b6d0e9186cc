#include "app/cache/disk_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>
#include <random>

#include "app/cache/mapping.hpp"
#include "app/io/files/part_file.hpp"

namespace pixelrace {
namespace fs = std::filesystem;

std::string DiskStore::random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

Bytes DiskStore::write_new(const fs::path& path, std::span<const uint8_t> bytes, bool keeps_name) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file too large is then an error like any other
  // Read-only, since a change to a mapped file would change the cloud under its readers.
  const Descriptor file(open(path.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0400));
  check_system_call(file.is_open());
  if (!keeps_name) unlink(path.c_str());
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.number(), bytes.data(), bytes.size());
    check_system_call(written > 0);
    bytes = bytes.subspan(written);
  }
  return map_file(file);
}

Bytes DiskStore::write(std::span<const uint8_t> bytes) {
  return write_new(cache_.folder / (random_name() + kDraftEnding), bytes, false);
}

void DiskStore::fail(const std::system_error& error) {
  if (has_failed_.exchange(true) || !complain_) return;
  complain_(fmt::format("the cache in {} cannot be written: {}. The cloud is kept in memory instead.",
                        cache_.folder.string(), error.code().message()));
}

Bytes DiskStore::keep(std::span<const uint8_t> bytes) {
  if (bytes.empty() || has_failed_) return Store::keep(bytes);
  try {
    // The user's own files must not be the ones to find the disk full.
    constexpr uint64_t kLeftFree = 256 << 20;
    fs::create_directories(cache_.folder);
    if (fs::space(cache_.folder).available < bytes.size() + kLeftFree)
      throw std::system_error(std::make_error_code(std::errc::no_space_on_device));
    return write(bytes);
  } catch (const std::system_error& error) {
    fail(error);
    return Store::keep(bytes);
  }
}

}  // namespace pixelrace
