#pragma once

#include "app/io/files/input_file.hpp"
#include "app/io/files/output_file.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

/// Reads a PNG or a JPEG, whatever its name.
Image read_picture(const InputFile& file);
/// Goes by the name's ending.
bool is_picture_name(const fs::path& path);

/// Throws UsageError unless the name ends in .png, .pfm or .npy.
FileKind depth_file_kind(const fs::path& path);

/// PFM and NPY hold the depths as they are. A 16-bit PNG holds round(depth * png_scale), at least 1, with
/// 0 for a pixel that is empty or too deep. Returns the number that are too deep.
size_t write_depth_file(const Destination& to, const DepthImage& depth, double png_scale);

/// Writes an NPY file.
void write_index_file(const Destination& to, const Raster<int64_t>& index);

/// Plain PBM (P1). A pixel whose red is 128 or more is lit, and written as 1.
void write_pbm(const Destination& to, const Image& image);

}  // namespace pixelrace
