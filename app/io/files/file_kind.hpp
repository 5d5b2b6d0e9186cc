// Tells the kinds of file that the program writes by their contents, since a name may be a slip.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cuda/os/file.hpp"

namespace pixelrace {

struct FileKind {
  /// For messages, such as "a PNG picture".
  std::string name;

  bool operator==(const FileKind&) const = default;
};

inline const FileKind kPictureKind{"a PNG picture"}, kBitmapKind{"a PBM bitmap"}, kHandoutKind{"a handout"},
    kPngDepthKind{"a 16-bit depth image"}, kPfmDepthKind{"a PFM depth map"},
    kNpyDepthKind{"an NPY depth map"}, kIndexKind{"an NPY index map"},
    kSarifKind{"a SARIF log of Pixelrace's"};
/// No file counts as being of this kind, since any point cloud may be someone's only copy.
inline const FileKind kPointCloudKind{"a point cloud"};

constexpr std::string_view kHandoutStart = "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>";

/// JSON with this "format".
FileKind json_kind(std::string_view format);
/// CSV with the columns of this first line, and no others.
FileKind table_kind(std::string_view header);

/// Nothing for any other file, and for one that cannot be read.
std::optional<FileKind> kind_of_file(const fs::path& path);

}  // namespace pixelrace
