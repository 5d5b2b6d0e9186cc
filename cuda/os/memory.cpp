#include "cuda/os/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <atomic>
#include <new>

namespace pixelrace {
namespace {

/// From here on an array is mapped by itself. Each thread's heap would keep such arrays once they are freed.
constexpr std::size_t kLeastMapped = std::size_t{4} << 20;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::align_val_t kCacheLine{64};

std::atomic<std::size_t> live_mappings = 0;

/// A recent kernel then starts the mapping on a huge page too.
std::size_t in_huge_pages(std::size_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

}  // namespace

void* allocate_big(std::size_t bytes) {
  if (bytes < kLeastMapped) return ::operator new(bytes, kCacheLine);
  void* memory =
      mmap(nullptr, in_huge_pages(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  // With small pages, faults take longer than reading a file does.
  madvise(memory, in_huge_pages(bytes), MADV_HUGEPAGE);
  return memory;
}

void free_big(void* memory, std::size_t bytes) noexcept {
  if (bytes < kLeastMapped) return ::operator delete(memory, kCacheLine);
  munmap(memory, in_huge_pages(bytes));
}

void trim_heaps() { malloc_trim(0); }

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

bool has_address_space(std::size_t bytes) {
  void* room =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

std::shared_ptr<const std::uint8_t> map_to_read(const File& file, std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  check_system_call(memory != MAP_FAILED);
  ++live_mappings;
  const auto unmap = [memory, bytes](const std::uint8_t* /*same*/) {
    munmap(memory, bytes);
    --live_mappings;
  };
  return {static_cast<const std::uint8_t*>(memory), unmap};
}

std::size_t mapped_files() { return live_mappings; }

}  // namespace pixelrace
