#include "app/io/ptx/assembly.hpp"

#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

bool is_ptx_assembly(const fs::path& path) try {
  if (lower_extension(path) != ".ptx") return false;
  // Every module begins with these two directives, after any comments.
  const std::string start = InputFile(path).read_up_to(0, 1 << 16);
  return start.find(".target", start.find(".version")) != std::string::npos;
} catch (const Error&) {
  return false;
}

void refuse_ptx_as_source(const fs::path& path) {
  if (lower_extension(path) != ".ptx") return;
  InputFile(path).fail("expected CUDA source, found {}",
                       is_ptx_assembly(path) ? "NVIDIA's PTX assembly; name the .cu file that it came from"
                                             : "the ending of a Leica PTX scan; open it as a point cloud");
}

}  // namespace pixelrace
