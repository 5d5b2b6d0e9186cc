// Finds the scans in a Leica PTX file. Each is ten lines of header, and then a line for each cell of its
// grid.
#pragma once

#include <glm/mat3x3.hpp>

#include "app/io/text/lines.hpp"

namespace pixelrace::leica {

/// The numbers on a line.
struct Numbers {
  /// A cell has the most: x, y, z, intensity, red, green and blue.
  static constexpr size_t kMost = 7;

  /// There are none if the line holds anything else, or too many.
  explicit Numbers(std::string_view line);

  /// The scanner writes zeros where no light came back.
  bool is_empty_cell() const { return count >= 3 && values[0] == 0 && values[1] == 0 && values[2] == 0; }

  std::array<double, kMost> values{};
  size_t count = 0;
};

struct Scan {
  /// A cell's place in the file's frame is rotation * cell + translation.
  glm::dmat3 rotation{1};
  glm::dvec3 translation{0};
  /// It has fewer cells than the header promises only if the file is cut short.
  uint64_t promised_cells = 0, cells = 0;
  /// How many numbers a point has: 3, 4 or 7.
  size_t width = 4;
  /// They hold the cells, which are their rows.
  std::vector<TextBlock> blocks;
  char line_end = '\n';
  /// The file ends within the header of the next scan.
  bool precedes_a_cut = false;
};

/// There is one at least. Only counting the lines shows where a scan ends, so this reads the whole file once.
std::vector<Scan> find_scans(const InputFile& file, Progress& progress);

}  // namespace pixelrace::leica
