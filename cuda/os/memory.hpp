// Memory that is mapped, and not taken from the heap.
#pragma once

#include <memory>

#include "cuda/os/file.hpp"

namespace pixelrace {

void* allocate_big(std::size_t bytes);
void free_big(void* memory, std::size_t bytes) noexcept;
/// Gives the system what is free in the heaps. Each thread has its own, which the others cannot use.
void trim_heaps();
/// From now on the heaps keep some of what is freed. Work that is done over and over then takes no fresh
/// pages.
void keep_freed_memory();
/// Whether this process could still map that many bytes, which `ulimit -v` may forbid.
bool has_address_space(std::size_t bytes);

/// Maps a file for reading, with room for it to grow to `bytes`. The file may then be closed.
std::shared_ptr<const std::uint8_t> map_to_read(const File& file, std::size_t bytes);
/// How many of those mappings the program has now.
std::size_t mapped_files();

}  // namespace pixelrace
