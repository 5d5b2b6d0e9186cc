#include "app/cache/disk_store.hpp"

#include <fmt/format.h>

#include <random>
#include <utility>

#include "app/cache/mapping.hpp"

namespace pixelrace {

std::string DiskStore::random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

bool DiskStore::gets_its_own_file(size_t bytes) const {
  constexpr size_t kLargeArray = 1 << 20;
  return bytes >= kLargeArray && mapped_files() < cache_.most_mappings;
}

void DiskStore::require_space(size_t bytes) const {
  // The user's own files must not be the ones to find the disk full.
  constexpr uint64_t kLeftFree = 256 << 20;
  fs::create_directories(cache_.folder);
  if (fs::space(cache_.folder).available < bytes + kLeftFree)
    throw std::system_error(std::make_error_code(std::errc::no_space_on_device));
}

File DiskStore::create(const fs::path& path) {
  // Read-only, since a change to a mapped file would change the cloud under its readers.
  return File::create(path, fs::perms::owner_read);
}

File DiskStore::create_unnamed() const {
  const fs::path path = cache_.folder / (random_name() + kDraftEnding);
  File file = create(path);
  fs::remove(path);
  return file;
}

Bytes DiskStore::write(std::span<const uint8_t> bytes) {
  if (gets_its_own_file(bytes.size())) {
    const File file = create_unnamed();
    file.write_at(0, bytes);
    return map_file(file);
  }
  constexpr size_t kSharedFileBytes = 64 << 20;
  const std::lock_guard lock(mutex_);
  if (shared_end_ + bytes.size() > shared_mapping_.size) {
    File file = create_unnamed();
    shared_mapping_ = map_file(file, std::max(kSharedFileBytes, bytes.size()));
    shared_file_ = std::move(file);
    shared_end_ = 0;
  }
  const size_t offset = std::exchange(shared_end_, on_a_cache_line(shared_end_ + bytes.size()));
  shared_file_.write_at(offset, bytes);
  return part_of(shared_mapping_, offset, bytes.size());
}

Bytes DiskStore::keep(std::span<const uint8_t> bytes) {
  if (bytes.empty() || has_failed_) return Store::keep(bytes);
  try {
    require_space(bytes.size());
    return write(bytes);
  } catch (const std::system_error& error) {
    if (!has_failed_.exchange(true) && complain_) {
      complain_(fmt::format("the cache in {} cannot be written: {}. The cloud is kept in memory instead.",
                            cache_.folder.string(), error.code().message()));
    }
    return Store::keep(bytes);
  }
}

}  // namespace pixelrace
