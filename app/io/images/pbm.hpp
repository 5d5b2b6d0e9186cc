#pragma once

#include <filesystem>

#include "render/core/image.hpp"

namespace pixelrace {

/// Plain PBM (P1). A pixel whose red is 128 or more is lit, and written as 1.
void write_pbm(const std::filesystem::path& path, const Image& image);

}  // namespace pixelrace
