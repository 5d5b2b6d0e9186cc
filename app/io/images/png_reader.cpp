#include <png.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/images/limits.hpp"
#include "app/io/images/png.hpp"

namespace pixelrace {
namespace {

struct PngHandles {
  png_structp png = nullptr;
  png_infop info = nullptr;
  ~PngHandles() { png_destroy_read_struct(&png, &info, nullptr); }
};

class PngReader : PngHandles {
 public:
  explicit PngReader(const InputFile& file) : file_(file) {
    const std::string start = file_.read_up_to(0, kPngSignature.size());
    if (start != kPngSignature) file_.fail("byte 0: expected a PNG image, found {}", excerpt(start));
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc();
    guarded([this] {
      png_set_read_fn(png, this, on_read);
      png_set_chunk_malloc_max(png, 2 * kMaxSceneBytes);
      png_read_info(png, info);
    });
  }

  bool is_grey16() const { return bit_depth() == 16 && channels() == 1; }

  std::pair<int, int> size() const {
    return {png_get_image_width(png, info), png_get_image_height(png, info)};
  }

  Raster<uint16_t> grey16() {
    if (!is_grey16()) {
      file_.fail("expected a depth image with one 16-bit channel, found {} of {} bits", channels(),
                 bit_depth());
    }
    return pixels<uint16_t>([this] { png_set_swap(png); });
  }

  Image rgba() {
    return pixels<Rgba>([this] {
      png_set_expand(png);
      png_set_scale_16(png);
      png_set_gray_to_rgb(png);
      png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    });
  }

  std::optional<std::string> scene() {
    if (auto text = scene_so_far()) return text;
    // An editor may have moved the chunk behind the pixels.
    check_size();
    std::vector<png_byte> row(png_get_rowbytes(png, info));
    guarded([&] {
      const size_t rows = png_set_interlace_handling(png) * size_t{png_get_image_height(png, info)};
      for (size_t y = 0; y < rows; ++y) png_read_row(png, row.data(), nullptr);
      png_read_end(png, info);
    });
    return scene_so_far();
  }

 private:
  int bit_depth() const { return png_get_bit_depth(png, info); }
  int channels() const { return png_get_channels(png, info); }

  void check_size() const {
    constexpr int kDeflateBestRatio = 1032;
    check_image_size(file_, png_get_image_width(png, info), png_get_image_height(png, info),
                     kDeflateBestRatio * 8 / (bit_depth() * channels()) + 1);
  }

  std::optional<std::string> scene_so_far() const {
    png_textp texts = nullptr;
    const int count = png_get_text(png, info, &texts, nullptr);
    for (int i = 0; i < count; ++i) {
      if (texts[i].key != kPngSceneKeyword) continue;
      std::string text = texts[i].text;
      if (text.size() > kMaxSceneBytes)
        file_.fail("expected a scene of at most {} MiB, found {} bytes", kMaxSceneBytes >> 20, text.size());
      return text;
    }
    return std::nullopt;
  }

  template <class Pixel, class Transforms>
  Raster<Pixel> pixels(Transforms set_transforms) {
    check_size();
    Raster<Pixel> image(png_get_image_width(png, info), png_get_image_height(png, info));
    std::vector<png_bytep> rows(image.height);
    for (int y = 0; y < image.height; ++y) rows[y] = reinterpret_cast<png_bytep>(&image.at(0, y));
    guarded([&] {
      set_transforms();
      png_read_image(png, rows.data());
    });
    return image;
  }

  /// libpng reports errors by longjmp, so `calls` must hold nothing that has a destructor.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(png_jmpbuf(png)) != 0) file_.fail("byte {}: the PNG is damaged: {}", bytes_read_, cause_);
    calls();
  }

  static void on_error(png_structp reading, png_const_charp cause) {
    static_cast<PngReader*>(png_get_error_ptr(reading))->cause_ = cause;
    png_longjmp(reading, 1);
  }

  static void on_read(png_structp reading, png_bytep into, size_t count) {
    auto& self = *static_cast<PngReader*>(png_get_io_ptr(reading));
    if (!self.read(reinterpret_cast<char*>(into), count)) png_error(reading, "it is cut short");
  }

  /// No exception may pass through libpng.
  bool read(char* into, size_t count) noexcept {
    const uint64_t offset = std::exchange(bytes_read_, std::min(bytes_read_ + count, file_.size()));
    try {
      file_.read(offset, into, count);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  const InputFile& file_;
  uint64_t bytes_read_ = 0;
  std::string cause_;
};

}  // namespace

Image read_png(const InputFile& file) { return PngReader(file).rgba(); }

Raster<uint16_t> read_png16(const InputFile& file) { return PngReader(file).grey16(); }

bool is_png16(const InputFile& file) {
  return file.read_up_to(0, kPngSignature.size()) == kPngSignature && PngReader(file).is_grey16();
}

std::optional<std::string> read_png_scene(const InputFile& file) { return PngReader(file).scene(); }

std::pair<int, int> read_png_size(const InputFile& file) { return PngReader(file).size(); }

}  // namespace pixelrace
