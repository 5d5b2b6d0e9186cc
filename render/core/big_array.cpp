#include "render/core/big_array.hpp"

#include <sys/mman.h>

#include <new>

namespace pixelrace {
namespace {

/// From here on an array is mapped by itself. Each thread's heap would keep such arrays once they are freed.
constexpr std::size_t kLeastMapped = std::size_t{4} << 20;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::align_val_t kCacheLine{64};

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

}  // namespace pixelrace
