#pragma once

#include <functional>

#include "cuda/os/file.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// A file that the user named, and so trusts. Its lines end in LF alone.
KernelRequest read_kernel(const fs::path& file);

/// Finds a header of a kernel that read_kernel() gave, and names it by its path from the kernel's folder.
/// Throws Error for one that may not be read.
std::optional<emu::SourceFile> find_header(const KernelRequest& kernel, const emu::Include& include,
                                           const std::string& from);
/// Says whether the file really lies in the folder of its name, or below it, and is no link to another place.
bool is_in_its_folder(const fs::path& file);

/// The task whose first entry point the text defines: the one that `scene` shows, or a built-in one. If there
/// is none, it is the one that `scene` shows.
TaskPtr task_of(const std::string& text, const Scene& scene);

/// Says whether the text has a `main`, and is no answer to one of those tasks.
bool is_a_program(const std::string& text, const Scene& scene);

/// Gives each .npy file among the arguments the name that `rename` makes for it.
void rename_argument_files(KernelRequest& kernel,
                           const std::function<std::string(const std::string&)>& rename);

}  // namespace pixelrace
