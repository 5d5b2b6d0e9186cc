#include "app/cache/mapping.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>

#include "cuda/os/part_file.hpp"

namespace pixelrace {
namespace {

std::atomic<size_t> live_mappings = 0;

}  // namespace

Bytes map_file(const File& file) {
  struct stat status {};
  check_system_call(fstat(file.number(), &status) == 0);
  return map_file(file, status.st_size);
}

Bytes map_file(const File& file, size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number(), 0);
  check_system_call(memory != MAP_FAILED);
  ++live_mappings;
  const auto unmap = [memory, size](const uint8_t* /*same*/) {
    munmap(memory, size);
    --live_mappings;
  };
  return {{static_cast<const uint8_t*>(memory), unmap}, size};
}

size_t mapped_files() { return live_mappings; }

}  // namespace pixelrace
