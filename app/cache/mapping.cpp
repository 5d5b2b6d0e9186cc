#include "app/cache/mapping.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include "app/io/files/part_file.hpp"

namespace pixelrace {

Bytes map_file(const Descriptor& file) {
  struct stat status {};
  check_system_call(fstat(file.number(), &status) == 0);
  const auto size = static_cast<size_t>(status.st_size);
  void* memory = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number(), 0);
  check_system_call(memory != MAP_FAILED);
  return {{static_cast<const uint8_t*>(memory),
           [memory, size](const uint8_t* /*same*/) { munmap(memory, size); }},
          size};
}

}  // namespace pixelrace
