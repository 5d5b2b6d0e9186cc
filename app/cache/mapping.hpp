#pragma once

#include "app/io/files/descriptor.hpp"
#include "render/core/store.hpp"

namespace pixelrace {

/// The whole of an open file, which may then be closed. Throws std::system_error.
Bytes map_file(const Descriptor& file);

}  // namespace pixelrace
