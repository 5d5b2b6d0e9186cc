#pragma once

#include <map>

#include "app/io/cloud_file.hpp"

namespace pixelrace {

/// Every record of a file in its order, including those that are no points.
struct FileRows {
  Summary summary;
  /// Three for each row. Where one coordinate is not finite, all are NaN.
  std::vector<double> positions;
  /// Three for each row, or none.
  std::vector<uint8_t> colours;
  /// Those that were asked for, and that the file's records hold.
  std::map<std::string, std::vector<double>> fields;

  size_t size() const { return positions.size() / 3; }
};

FileRows read_rows(const CloudFile& file, const std::vector<std::string>& fields, Progress& progress);

}  // namespace pixelrace
