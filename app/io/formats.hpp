#pragma once

#include "app/io/records/format.hpp"

namespace pixelrace {

/// By the file's first bytes, or else its ending. With `options` naming columns, an unknown ending is text.
/// Throws Error, saying what the file is instead.
const Format& format_of(const InputFile& file, const ReadOptions& options);

/// Whether the name has the ending of a point-cloud format.
bool is_cloud_file(const fs::path& path);

}  // namespace pixelrace
