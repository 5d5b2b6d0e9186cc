#pragma once

#include <filesystem>
#include <string_view>

#include "app/io/files/input_file.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

constexpr std::string_view kJpegSignature = "\xFF\xD8\xFF";

/// The pixels as stored, with no Exif rotation: that is how they line up with a depth image.
Image read_jpeg(const InputFile& file);

}  // namespace pixelrace
