// libpng compresses on one core, which takes seconds at 8K. Here strips of rows are deflated side by side.
#include <zlib.h>

#include <algorithm>
#include <ostream>

#include "app/io/files/blocks.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/images/png.hpp"

namespace pixelrace {
namespace {

using namespace std::string_view_literals;

struct Strip {
  std::string deflated;
  uLong checksum = 0;
  size_t raw_bytes = 0;
};

std::string big_endian(uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

const Bytef* zlib_bytes(std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); }

void write_chunk(std::ostream& out, std::string_view type, std::string_view data) {
  const uLong crc = crc32(crc32(0, zlib_bytes(type), type.size()), zlib_bytes(data), data.size());
  out << big_endian(data.size()) << type << data << big_endian(crc);
}

/// Every strip but the last ends on a byte with its stream left open, so that strips can be joined.
Strip deflate_strip(std::vector<char>& raw, bool last) {
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  constexpr size_t kFlushBytes = 16;
  std::string deflated(deflateBound(&stream, raw.size()) + kFlushBytes, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(raw.data());
  stream.avail_in = raw.size();
  stream.next_out = reinterpret_cast<Bytef*>(deflated.data());
  stream.avail_out = deflated.size();
  const uLong checksum = adler32(1, stream.next_in, raw.size());
  deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
  const size_t written = stream.total_out;
  deflateEnd(&stream);
  return {deflated.substr(0, written), checksum, raw.size()};
}

/// PNG's "sub" filter: each byte less the same byte of the pixel to its left.
void filter_row(const uint8_t* row, size_t row_bytes, size_t pixel_bytes, char* out) {
  *out++ = 1;
  std::copy_n(row, std::min(pixel_bytes, row_bytes), out);
  for (size_t i = pixel_bytes; i < row_bytes; ++i) out[i] = char(row[i] - row[i - pixel_bytes]);
}

/// The pixels are already in the file's byte order.
template <class Pixel>
fs::path write_pixels(const Destination& to, const Raster<Pixel>& image, char bit_depth, char colour_type,
                      const std::string& scene, double dpi = 0) {
  const size_t row_bytes = image.width * sizeof(Pixel);
  const size_t strip_rows = std::max<size_t>(1, kBlockBytes / (row_bytes + 1));
  std::vector<Strip> strips(blocks_for(image.height, strip_rows));
  Progress unwatched;
  Progress& progress = to.progress != nullptr ? *to.progress : unwatched;
  progress.begin_part(strips.size());
  for_each_block(strips.size(), [&](size_t strip, std::vector<char>& raw) {
    progress.advance_part(1);
    const size_t first = strip * strip_rows;
    const size_t rows = std::min(strip_rows, image.height - first);
    raw.resize(rows * (row_bytes + 1));
    for (size_t row = 0; row < rows; ++row) {
      filter_row(reinterpret_cast<const uint8_t*>(image.pixels.data()) + (first + row) * row_bytes, row_bytes,
                 sizeof(Pixel), &raw[row * (row_bytes + 1)]);
    }
    strips[strip] = deflate_strip(raw, strip + 1 == strips.size());
  });

  return write_file(to, [&](std::ostream& out) {
    out << kPngSignature;
    write_chunk(
        out, "IHDR",
        big_endian(image.width) + big_endian(image.height) + std::string{bit_depth, colour_type, 0, 0, 0});
    const std::string dots_a_metre = big_endian(std::lround(dpi / 0.0254));
    if (dpi > 0) write_chunk(out, "pHYs", dots_a_metre + dots_a_metre + '\1');
    // After the keyword: its end, no compression, and an empty language and translation.
    if (!scene.empty())
      write_chunk(out, "iTXt", std::string(kPngSceneKeyword) + std::string(5, '\0') + scene);
    constexpr std::string_view kZlibHeader = "\x78\x01";
    write_chunk(out, "IDAT", kZlibHeader);
    uLong checksum = 1;
    for (const Strip& strip : strips) {
      write_chunk(out, "IDAT", strip.deflated);
      checksum = adler32_combine(checksum, strip.checksum, static_cast<z_off_t>(strip.raw_bytes));
    }
    write_chunk(out, "IDAT", big_endian(checksum));
    write_chunk(out, "IEND", ""sv);
  });
}

}  // namespace

fs::path write_png(const Destination& to, const Image& image, const std::string& scene, double dpi) {
  constexpr char kRgba = 6;
  return write_pixels(to, image, 8, kRgba, scene, dpi);
}

void write_png16(const Destination& to, const Raster<uint16_t>& image) {
  constexpr char kGrey = 0;
  Raster<uint16_t> swapped = image;
  for (uint16_t& value : swapped.pixels) value = static_cast<uint16_t>(value << 8 | value >> 8);
  write_pixels(to, swapped, 16, kGrey, {});
}

}  // namespace pixelrace
