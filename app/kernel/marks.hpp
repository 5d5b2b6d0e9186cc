// What `check` writes when it marks a class: a table, and a scene for each kernel that it can break.
#pragma once

#include <string>
#include <vector>

#include "app/kernel/study.hpp"

namespace pixelrace {

std::string marks_header();
/// `witness` names the scene that was saved for it, if any.
std::string marks_row(const std::string& file, const Checked& checked, const std::string& witness);

/// Each is named after the part of its file's path that not all of them share, since students like one name.
std::vector<fs::path> witness_names(const std::vector<std::string>& files, const fs::path& folder);

/// Removes `witness` if an earlier check saved it for a kernel of this file's name.
void remove_old_witness(const fs::path& witness, const fs::path& kernel_file);

}  // namespace pixelrace
