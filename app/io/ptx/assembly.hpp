// NVIDIA's assembly for GPUs has the same ending as Leica's scans.
#pragma once

#include "app/io/files/input_file.hpp"

namespace pixelrace {

/// Whether it ends in .ptx and holds assembly. A file that cannot be read does not.
bool is_ptx_assembly(const fs::path& path);

/// Throws Error for either kind of .ptx, where a kernel's source is wanted.
void refuse_ptx_as_source(const fs::path& path);

}  // namespace pixelrace
