#include "app/cache/cache.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

/// What vanishes meanwhile is left out.
std::vector<fs::path> paths_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator next(folder, error); next != fs::directory_iterator(); next.increment(error))
    paths.push_back(next->path());
  return paths;
}

struct Resident {
  fs::file_time_type last_used;
  fs::path path;
  uint64_t bytes;
};

std::vector<Resident> residents_of(const Cache& cache) {
  std::vector<Resident> residents;
  for (const fs::path& path : paths_in(cache.folder)) {
    if (path.extension() != kEntryEnding && path.extension() != kDraftEnding &&
        path.extension() != kProgramEnding)
      continue;
    std::error_code error;
    Resident& resident = residents.emplace_back(Resident{fs::last_write_time(path, error), path, 0});
    for (const fs::path& file : paths_in(path)) {
      const uint64_t bytes = fs::file_size(file, error);
      resident.bytes += error ? 0 : bytes;
    }
  }
  return residents;
}

/// Entries of releases that noted no source are of no use either.
bool has_lost_its_source(const fs::path& entry) {
  std::string source;
  std::getline(std::ifstream(entry / kSourceName), source, '\0');
  std::error_code error;
  return fs::status(source, error).type() == fs::file_type::not_found;
}

}  // namespace

File lock_folder(const fs::path& folder) try {
  File opened = File::open_to_read(folder);
  return opened.try_lock() == File::Lock::kTaken ? std::move(opened) : File();
} catch (const std::system_error&) {
  return File();
}

CacheUsage usage_of(const Cache& cache) {
  CacheUsage usage;
  for (const Resident& resident : residents_of(cache)) {
    usage.bytes += resident.bytes;
    usage.files += resident.path.extension() == kEntryEnding ? 1 : 0;
  }
  return usage;
}

bool trim_cache(const Cache& cache, uint64_t bytes) {
  std::vector<Resident> residents = residents_of(cache);
  std::ranges::sort(residents, std::greater(), &Resident::last_used);
  bool is_trimmed = true;
  uint64_t newer_bytes = 0;
  for (const Resident& resident : residents) {
    const bool is_draft = resident.path.extension() == kDraftEnding;
    const bool stays = is_draft
                           ? !lock_folder(resident.path).is_open()
                           : !has_lost_its_source(resident.path) && (newer_bytes += resident.bytes) < bytes;
    std::error_code error;
    if (!stays) fs::remove_all(resident.path, error);
    is_trimmed = is_trimmed && (!error || error == std::errc::no_such_file_or_directory);
  }
  return is_trimmed;
}

void trim_cache_or_fail(const Cache& cache, uint64_t bytes) {
  if (!trim_cache(cache, bytes))
    throw Error(cache.folder.string() + ": some of the cache could not be removed");
}

}  // namespace pixelrace
