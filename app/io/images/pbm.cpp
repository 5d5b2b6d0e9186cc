#include "app/io/images/pbm.hpp"

#include <fmt/format.h>

#include <ostream>

namespace pixelrace {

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
