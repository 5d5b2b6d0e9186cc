#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "app/io/files/input_file.hpp"
#include "app/io/files/output_file.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";
constexpr std::string_view kPngSceneKeyword = "pixelrace";
/// The picture of a program's buffer has this in place of a scene.
constexpr std::string_view kPngOfABuffer = R"({"format":"pixelrace-buffer"})";

/// 8-bit RGBA. A `scene` that is not empty goes into a UTF-8 text chunk with the keyword "pixelrace". A `dpi`
/// above 0 gives it a size on paper.
fs::path write_png(const Destination& to, const Image& image, const std::string& scene = {}, double dpi = 0);

/// 16-bit grey.
void write_png16(const Destination& to, const Raster<uint16_t>& image);

/// The values of a 16-bit grey PNG. Any other kind is refused.
Raster<uint16_t> read_png16(const InputFile& file);

bool is_png16(const InputFile& file);

/// The width and the height.
std::pair<int, int> read_png_size(const InputFile& file);

/// Any PNG, as 8-bit RGBA.
Image read_png(const InputFile& file);

/// The text of the "pixelrace" chunk, if there is one.
std::optional<std::string> read_png_scene(const InputFile& file);

}  // namespace pixelrace
