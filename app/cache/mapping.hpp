#pragma once

#include "cuda/os/file.hpp"
#include "render/core/store.hpp"

namespace pixelrace {

/// The whole of an open file, which may then be closed. Throws std::system_error.
Bytes map_file(const File& file);
/// The same with room for the file to grow to `size`. Only what has been written may be read.
Bytes map_file(const File& file, size_t size);

/// How many of those mappings the program has now.
size_t mapped_files();

/// It keeps the whole mapping alive.
inline Bytes part_of(const Bytes& whole, size_t offset, size_t size) {
  return {{whole.memory, whole.data() + offset}, size};
}

/// Where the next array may begin in a file that holds several.
inline size_t on_a_cache_line(size_t offset) { return (offset + 63) / 64 * 64; }

}  // namespace pixelrace
