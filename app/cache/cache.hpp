// The folder in which packed tiles and built programs are kept. Any program may add, use or remove an entry
// at any time, since a mapped file outlives its name.
#pragma once

#include "cuda/os/file.hpp"

namespace pixelrace {

struct Cache {
  /// Empty if there is no place for one.
  fs::path folder;
  bool is_on = true;
  double limit_gb = 32;
  /// Once the program has this many files mapped, arrays share the mappings of a DiskStore. Linux allows
  /// 65,530.
  size_t most_mappings = 8192;

  bool is_usable() const { return is_on && !folder.empty(); }
  uint64_t limit_bytes() const { return static_cast<uint64_t>(limit_gb * 1e9); }
  bool operator==(const Cache&) const = default;
};

struct CacheUsage {
  uint64_t bytes = 0;
  size_t files = 0;
};

CacheUsage usage_of(const Cache& cache);
/// Removes what killed programs have left and the entries whose files are gone, and then those that were used
/// longest ago, down to `bytes`. Returns false if some could not be removed.
bool trim_cache(const Cache& cache, uint64_t bytes);
/// The same, where the user asked for it. Throws Error instead.
void trim_cache_or_fail(const Cache& cache, uint64_t bytes);

/// An entry is a folder with this ending. A draft of one has the second, and is locked while it is written.
constexpr const char *kEntryEnding = ".tiles", *kDraftEnding = ".draft";
/// The entry of a program that `run` has built has this ending.
constexpr const char* kProgramEnding = ".program";
/// The file in an entry that holds the path of what it was made from.
constexpr const char* kSourceName = "source";
/// Not open if another holds the lock.
File lock_folder(const fs::path& folder);

}  // namespace pixelrace
