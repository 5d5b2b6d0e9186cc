#pragma once

#include "app/run/running.hpp"

namespace pixelrace {

/// Makes the folder, so that a run is not spent on pictures that cannot be written. Throws Error.
void prepare_folder_for_pictures(const fs::path& folder);

/// Writes each array that a kernel has written, as it was last, and adds its facts to `list`. The run must
/// have ended.
void write_pictures(const emu::Recording& recording, const RunOptions& options, const RunListener& listener,
                    Json& list);

}  // namespace pixelrace
