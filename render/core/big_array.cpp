#include "render/core/big_array.hpp"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace pixelrace {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= 2 * kHugePage ? kHugePage : 64};
}

}  // namespace

void* allocate_big(std::size_t bytes) {
  void* memory = ::operator new(bytes, alignment_for(bytes));
#ifdef __linux__
  // With small pages, faults take longer than reading a file does.
  if (bytes >= 2 * kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_big(void* memory, std::size_t bytes) noexcept { ::operator delete(memory, alignment_for(bytes)); }

}  // namespace pixelrace
