#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "render/core/image.hpp"

namespace pixelrace {

constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";
constexpr std::string_view kPngSceneKeyword = "pixelrace";

/// 8-bit RGBA. A `scene` that is not empty goes into a UTF-8 text chunk with the keyword "pixelrace".
void write_png(const std::filesystem::path& path, const Image& image, const std::string& scene = {});

/// 16-bit grey.
void write_png16(const std::filesystem::path& path, const Raster<uint16_t>& image);

/// The values of a 16-bit grey PNG. Any other kind is refused.
Raster<uint16_t> read_png16(const std::filesystem::path& path);

bool is_png16(const std::filesystem::path& path);

/// Any PNG, as 8-bit RGBA.
Image read_png(const std::filesystem::path& path);

/// The text of the "pixelrace" chunk, if there is one.
std::optional<std::string> read_png_scene(const std::filesystem::path& path);

}  // namespace pixelrace
