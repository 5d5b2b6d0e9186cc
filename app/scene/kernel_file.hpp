#pragma once

#include <filesystem>
#include <functional>

#include "render/scene/scene.hpp"

namespace pixelrace {

/// A file that the user named, and so trusts. Its lines end in LF alone.
OwnKernel read_kernel(const std::filesystem::path& file);

/// The task whose first entry point the text defines: the one that `scene` shows, or a built-in one. If there
/// is none, it is the one that `scene` shows.
emu::TaskPtr task_of(const std::string& text, const Scene& scene);

/// The same list of arguments, with each .npy file under the name that `rename` gives it.
std::string with_files_renamed(const std::string& arguments,
                               const std::function<std::string(const std::string&)>& rename);

}  // namespace pixelrace
