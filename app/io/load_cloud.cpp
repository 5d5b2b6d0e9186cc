#include "app/io/load_cloud.hpp"

#include <array>

#include "app/io/files/strings.hpp"
#include "app/io/images/jpeg.hpp"
#include "app/io/images/png.hpp"
#include "app/io/records/merge.hpp"
#include "app/io/records/readers.hpp"
#include "app/io/text/columns.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

enum class Format : uint8_t { kUnknown, kPly, kPcd, kLas, kText, kSweep };

Format format_by_name(const std::filesystem::path& path) {
  using enum Format;
  constexpr std::array<std::pair<std::string_view, Format>, 13> kEndings = {{{".ply", kPly},
                                                                             {".pcd", kPcd},
                                                                             {".las", kLas},
                                                                             {".laz", kLas},
                                                                             {".bin", kSweep},
                                                                             {".xyz", kText},
                                                                             {".txt", kText},
                                                                             {".csv", kText},
                                                                             {".tsv", kText},
                                                                             {".asc", kText},
                                                                             {".pts", kText},
                                                                             {".xyzn", kText},
                                                                             {".xyzrgb", kText}}};
  const std::string ending = lower_extension(path);
  for (const auto& [known, format] : kEndings) {
    if (ending == known) return format;
  }
  return kUnknown;
}

/// What a file says it is counts for more than its name.
Format format_of(const InputFile& file) {
  const std::string start = file.read_up_to(0, 40);
  if (start.empty()) file.fail("expected a point cloud, found an empty file");
  if (start.starts_with("ply\n") || start.starts_with("ply\r")) return Format::kPly;
  if (start.starts_with("LASF")) return Format::kLas;
  if (start.starts_with("# .PCD")) return Format::kPcd;
  if (start.starts_with(kPngSignature) ||
      (start.starts_with(kJpegSignature) && format_by_name(file.path()) != Format::kSweep)) {
    file.fail("expected a point cloud, found an image. For an RGB-D frame, add --depth and --intrinsics");
  }
  if (start.starts_with("version https://git-lfs")) {
    file.fail("expected a point cloud, found a Git LFS pointer; fetch the file with \"git lfs pull\"");
  }
  return format_by_name(file.path());
}

PointCloud read_file(const InputFile& file, const std::vector<std::string>& columns, Progress& progress) {
  switch (format_of(file)) {
    case Format::kPly:
      return read_ply(file, progress);
    case Format::kPcd:
      return read_pcd(file, progress);
    case Format::kLas:
      return read_las(file, progress);
    case Format::kSweep:
      return read_lidar_sweep(file, columns, progress);
    case Format::kText:
      return read_text(file, columns, progress);
    case Format::kUnknown:
      break;
  }
  if (!columns.empty()) return read_text(file, columns, progress);
  file.fail(
      "expected PLY, PCD, LAS, LAZ, a KITTI or nuScenes .bin, or text (.xyz, .txt, .csv, .asc, .pts); found "
      "the ending {}",
      excerpt(file.path().extension().string()));
}

PointCloud load_files(const LoadRequest& request, Progress& progress) {
  const std::vector<std::string> columns = parse_column_list(request.columns);
  const std::vector<InputFile> files(request.inputs.begin(), request.inputs.end());
  uint64_t bytes = 0;
  for (const InputFile& file : files) bytes += file.size();
  progress.begin("Reading", bytes);
  std::vector<PointCloud> parts;
  parts.reserve(files.size());
  for (const InputFile& file : files) parts.push_back(read_file(file, columns, progress));
  return merge_clouds(std::move(parts), progress);
}

}  // namespace

PointCloud load_cloud(const LoadRequest& request, Progress& progress) {
  if (request.inputs.empty()) throw UsageError("expected a file to open, found none");
  try {
    return request.depth.empty() ? load_files(request, progress) : read_rgbd(request, progress);
  } catch (const std::bad_alloc&) {
    throw Error(fmt::format("{}{}: not enough memory for the points", request.inputs[0].string(),
                            request.inputs.size() > 1 ? " and the other files" : ""));
  }
}

bool is_cloud_file(const std::filesystem::path& path) { return format_by_name(path) != Format::kUnknown; }

}  // namespace pixelrace
