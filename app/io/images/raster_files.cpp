#include "app/io/images/raster_files.hpp"

#include <fmt/format.h>

#include <ostream>

#include "app/io/files/strings.hpp"
#include "app/io/images/jpeg.hpp"
#include "app/io/images/png.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

template <class Pixel>
void write_row(std::ostream& out, const Raster<Pixel>& image, int y) {
  out.write(reinterpret_cast<const char*>(&image.at(0, y)), image.width * std::streamsize{sizeof(Pixel)});
}

/// The negative scale means little-endian, and rows run from the bottom up.
void write_pfm(std::ostream& out, const DepthImage& depth) {
  out << fmt::format("Pf\n{} {}\n-1.0\n", depth.width, depth.height);
  for (int y = depth.height - 1; y >= 0; --y) write_row(out, depth, y);
}

template <class Pixel>
void write_npy(std::ostream& out, const Raster<Pixel>& image, const char* type) {
  // With the ten bytes before it, the header pads the data out to a multiple of 64.
  constexpr char kHeaderBytes = 118;
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}), }}", type,
                                   image.height, image.width);
  header.resize(kHeaderBytes - 1, ' ');
  out << "\x93NUMPY" << std::string{1, 0, kHeaderBytes, 0} << header << '\n';
  for (int y = 0; y < image.height; ++y) write_row(out, image, y);
}

size_t write_scaled_png(const Destination& to, const DepthImage& depth, double scale) {
  Raster<uint16_t> image(depth.width, depth.height);
  size_t overflowed = 0;
  for (size_t i = 0; i < depth.pixels.size(); ++i) {
    if (depth.pixels[i] == 0) continue;
    const double units = std::round(depth.pixels[i] * scale);
    if (units > 65535) {
      ++overflowed;
    } else {
      image.pixels[i] = static_cast<uint16_t>(std::max(units, 1.0));
    }
  }
  write_png16(to, image);
  return overflowed;
}

}  // namespace

Image read_picture(const InputFile& file) {
  const std::string start = file.read_up_to(0, kPngSignature.size());
  if (start.starts_with(kJpegSignature)) return read_jpeg(file);
  if (start == kPngSignature) return read_png(file);
  file.fail("byte 0: expected a PNG or JPEG colour image, found {}", excerpt(start));
}

bool is_picture_name(const fs::path& path) {
  const std::string ending = lower_extension(path);
  return ending == ".png" || ending == ".jpg" || ending == ".jpeg";
}

FileKind depth_file_kind(const fs::path& path) {
  const std::string ending = lower_extension(path);
  if (ending == ".png") return kPngDepthKind;
  if (ending == ".pfm") return kPfmDepthKind;
  if (ending == ".npy") return kNpyDepthKind;
  throw UsageError(fmt::format("{}: expected a depth file ending in .png, .pfm or .npy", path.string()));
}

size_t write_depth_file(const Destination& to, const DepthImage& depth, double png_scale) {
  const FileKind kind = depth_file_kind(to.path);
  if (kind == kPngDepthKind) return write_scaled_png(to, depth, png_scale);
  write_file(to, [&](std::ostream& out) {
    kind == kPfmDepthKind ? write_pfm(out, depth) : write_npy(out, depth, "<f4");
  });
  return 0;
}

void write_index_file(const Destination& to, const Raster<int64_t>& index) {
  write_file(to, [&](std::ostream& out) { write_npy(out, index, "<i8"); });
}

void write_pbm(const Destination& to, const Image& image) {
  // The format allows lines of 70 characters.
  constexpr int kPixelsPerLine = 35;
  write_file(to, [&](std::ostream& out) {
    out << fmt::format("P1\n{} {}\n", image.width, image.height);
    std::string row;
    for (int y = 0; y < image.height; ++y) {
      row.clear();
      for (int x = 0; x < image.width; ++x) {
        row += (image.at(x, y) & 255) >= 128 ? '1' : '0';
        row += x + 1 == image.width || (x + 1) % kPixelsPerLine == 0 ? '\n' : ' ';
      }
      out << row;
    }
  });
}

}  // namespace pixelrace
