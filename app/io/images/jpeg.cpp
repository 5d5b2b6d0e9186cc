#include "app/io/images/jpeg.hpp"

#include <csetjmp>
#include <cstdio>

// These need <cstdio> first, and this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "app/io/images/limits.hpp"

namespace pixelrace {
namespace {

struct JpegDecoder {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  std::jmp_buf on_failure{};

  JpegDecoder() {
    jpeg.err = jpeg_std_error(&errors);
    jpeg.client_data = this;
    errors.error_exit = [](j_common_ptr from) {
      std::longjmp(static_cast<JpegDecoder*>(from->client_data)->on_failure, 1);
    };
    // libjpeg only warns of lost data, and paints it grey. Some cameras pad their frames, which is harmless.
    errors.emit_message = [](j_common_ptr from, int level) {
      const int code = from->err->msg_code;
      if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR) from->err->error_exit(from);
    };
  }
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg); }

  /// Errors come by longjmp, so `calls` must hold nothing that has a destructor.
  template <class Calls>
  void guarded(const InputFile& file, Calls calls) {
    if (setjmp(on_failure) != 0) {
      char cause[JMSG_LENGTH_MAX];
      errors.format_message(reinterpret_cast<j_common_ptr>(&jpeg), cause);
      file.fail("row {}: the JPEG is damaged: {}", jpeg.output_scanline, cause);
    }
    calls();
  }
};

}  // namespace

Image read_jpeg(const InputFile& file) {
  const std::string bytes = file.read_up_to(0, file.size());
  JpegDecoder decoder;
  jpeg_decompress_struct& jpeg = decoder.jpeg;
  decoder.guarded(file, [&] {
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
  });
  // An 8x8 block takes at least one bit.
  check_image_size(file, jpeg.image_width, jpeg.image_height, 64 * 8);
  Image image(jpeg.image_width, jpeg.image_height);
  decoder.guarded(file, [&] {
    jpeg.out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(&jpeg);
    while (jpeg.output_scanline < jpeg.output_height) {
      auto* row = reinterpret_cast<JSAMPROW>(&image.at(0, jpeg.output_scanline));
      jpeg_read_scanlines(&jpeg, &row, 1);
    }
  });
  return image;
}

}  // namespace pixelrace
