// What an E57 file's XML says of its scans.
#pragma once

#include <glm/mat3x3.hpp>
#include <optional>
#include <string>
#include <vector>

#include "app/io/files/input_file.hpp"

namespace pixelrace::e57 {

constexpr std::string_view kSignature = "ASTM-E57";

struct Limits {
  double low = 0, high = 0;
};

/// One value of each record. A scan stores each such value in a stream of bits of its own.
struct Stream {
  enum class Kind : uint8_t { kInteger, kFloat, kString };

  /// The name includes any extension's prefix.
  std::string name;
  Kind kind = Kind::kInteger;
  /// 0 for a constant, and for a string, whose length varies.
  unsigned bits = 0;
  /// An integer's value is (minimum + its bits) * scale + offset.
  int64_t minimum = 0;
  double scale = 1, offset = 0;
  /// For a colour or an intensity those of the sensor, if given; otherwise those of the type, if it has any.
  std::optional<Limits> limits;
};

struct Scan {
  uint64_t records = 0;
  /// The byte at which its binary section begins.
  uint64_t section = 0;
  std::vector<Stream> streams;
  /// From the scanner's frame to the file's.
  glm::dmat3 rotation{1};
  glm::dvec3 translation{0};
  std::string coordinate_metadata;
};

std::vector<std::string> read_scan_names(const InputFile& file);

/// A file with no scans counts as having an empty one.
Scan read_scan(const InputFile& file, size_t index);

}  // namespace pixelrace::e57
