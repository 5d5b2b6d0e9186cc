// Finds the headers of a kernel whose file the user has named. A report quotes what it reads, and kernels
// come from strangers, so it reads only within that file's folder and those that the user adds.
#pragma once

#include "cuda/os/file.hpp"
#include "render/tasks/request.hpp"

namespace pixelrace {

/// A header is named by its path from the kernel's folder. Throws Error for one that may not be read.
std::optional<emu::SourceFile> find_header(const KernelRequest& kernel, const emu::Include& include,
                                           const std::string& from);

/// Says whether the file really lies in the folder of its name, or below it, and is no link to another place.
bool is_in_its_folder(const fs::path& file);

}  // namespace pixelrace
