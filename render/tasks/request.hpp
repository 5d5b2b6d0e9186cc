// Fragments as scenes and flags spell them: "PIXEL:Z:RRGGBB", with commas between.
#pragma once

#include "cuda/kernels/depth/launches.hpp"

namespace pixelrace::emu::zbuffer {

std::string to_text(const std::vector<Fragment>& fragments);
/// Throws UsageError.
std::vector<Fragment> parse_fragments(std::string_view text, int64_t pixels);

}  // namespace pixelrace::emu::zbuffer
