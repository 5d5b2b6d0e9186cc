#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "render/image.hpp"

namespace pixelrace {

/// 8-bit RGBA. A `scene` that is not empty goes into a UTF-8 text chunk with the keyword "pixelrace".
void write_png(const std::filesystem::path& path, const Image& image, const std::string& scene = {});

/// Any PNG, as 8-bit RGBA.
Image read_png(const std::filesystem::path& path);

/// The text of the "pixelrace" chunk, if there is one.
std::optional<std::string> read_png_scene(const std::filesystem::path& path);

}  // namespace pixelrace
