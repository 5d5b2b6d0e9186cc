#pragma once

#include "cuda/os/memory.hpp"
#include "render/core/store.hpp"

namespace pixelrace {

/// The file may grow to `size`, but only what has been written may be read. Throws std::system_error.
inline Bytes map_file(const File& file, size_t size) { return {map_to_read(file, size), size}; }
inline Bytes map_file(const File& file) { return map_file(file, file.status().size); }

/// It keeps the whole mapping alive.
inline Bytes part_of(const Bytes& whole, size_t offset, size_t size) {
  return {{whole.memory, whole.data() + offset}, size};
}

/// Where the next array may begin in a file that holds several.
inline size_t on_a_cache_line(size_t offset) { return (offset + 63) / 64 * 64; }

}  // namespace pixelrace
