#pragma once

#include <map>

#include "app/io/las/header.hpp"

namespace pixelrace {

/// The level in a COPC file's octree of the chunk at each offset; 0 is the coarsest. It only decides what is
/// read first, so whatever is damaged is left out.
std::map<uint64_t, int32_t> copc_levels(const InputFile& file, const LasHeader& header);

}  // namespace pixelrace
