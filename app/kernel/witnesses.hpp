// The scenes that `check` saves for the kernels that it can break.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pixelrace {

/// Each is named after the part of its file's path that not all of them share, since students like one name.
std::vector<std::filesystem::path> witness_names(const std::vector<std::string>& files,
                                                 const std::filesystem::path& folder);

/// Removes `witness` if an earlier check saved it for a kernel of this file's name.
void remove_old_witness(const std::filesystem::path& witness, const std::filesystem::path& kernel_file);

}  // namespace pixelrace
