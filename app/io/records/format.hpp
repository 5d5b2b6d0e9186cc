#pragma once

#include <any>
#include <string_view>
#include <vector>

#include "app/io/files/input_file.hpp"
#include "app/io/records/reading.hpp"

namespace pixelrace {

constexpr glm::dvec3 kZUp{0, 0, 1};

/// One of the scans in a file.
struct FilePart {
  /// It may be empty.
  std::string name;
  /// Where the format has found it, so that the reader need not search the file again for each scan.
  std::any place;
};

struct ReadOptions {
  /// The names given with --columns, if any.
  std::vector<std::string> columns;
  /// Which of the file's parts to read.
  size_t part = 0;
  /// That part's `place`, if it is known.
  std::any place;
};

/// A kind of point-cloud file. Each is defined beside its reader, and is listed in app/io/formats.cpp.
struct Format {
  /// A message that lists the formats shows this name.
  const char* name;
  /// The endings are in lower case, with the dot.
  std::vector<std::string_view> endings;
  /// What such a file may begin with. That counts for more than its ending.
  std::vector<std::string_view> signatures;
  Reading (*read)(const InputFile& file, const ReadOptions& options, Progress& progress);
  /// It begins with numbers, which may look like any image's signature.
  bool begins_with_anything = false;
  /// For a format whose files hold several scans. There is one at least.
  std::vector<FilePart> (*parts)(const InputFile& file, Progress& progress) = nullptr;
};

}  // namespace pixelrace
