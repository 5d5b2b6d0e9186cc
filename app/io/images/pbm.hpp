#pragma once

#include "app/io/files/output_file.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

/// Plain PBM (P1). A pixel whose red is 128 or more is lit, and written as 1.
void write_pbm(const Destination& to, const Image& image);

}  // namespace pixelrace
