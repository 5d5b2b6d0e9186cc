// The table of file formats. A new one is its reader, which defines a Format, and its name in the two lists
// here.
#include "app/io/formats.hpp"

#include <algorithm>
#include <array>

#include "app/io/files/strings.hpp"
#include "app/io/images/jpeg.hpp"
#include "app/io/images/png.hpp"

namespace pixelrace {

extern const Format kPlyFormat, kPcdFormat, kLasFormat, kE57Format, kPtxFormat, kSweepFormat, kTextFormat;
/// It goes by its whole name, and so is in no list.
extern const Format kColmapFormat;

namespace {

constexpr std::array kFormats{&kPlyFormat, &kPcdFormat,   &kLasFormat, &kE57Format,
                              &kPtxFormat, &kSweepFormat, &kTextFormat};

constexpr std::string_view kLfsStart = "version https://git-lfs";

const Format* format_by_name(const fs::path& path) {
  const std::string ending = lower_extension(path);
  for (const Format* format : kFormats) {
    if (std::ranges::count(format->endings, ending) > 0) return format;
  }
  return nullptr;
}

std::string all_names() {
  std::string names;
  for (const Format* format : std::span(kFormats).first(kFormats.size() - 1))
    names += fmt::format("{}, ", format->name);
  return names + "or " + kFormats.back()->name;
}

}  // namespace

const Format& format_of(const InputFile& file, const ReadOptions& options) {
  const std::string start = file.read_up_to(0, 40);
  if (start.empty()) file.fail("expected a point cloud, found an empty file");
  const std::string name = lower_case(file.path().filename().string());
  if (name.starts_with("points3d") && name.ends_with(".bin") && options.columns.empty() &&
      !start.starts_with(kLfsStart))
    return kColmapFormat;
  for (const Format* format : kFormats) {
    const auto is_start = [&](std::string_view signature) { return start.starts_with(signature); };
    if (std::ranges::any_of(format->signatures, is_start)) return *format;
  }
  const Format* named = format_by_name(file.path());
  if (start.starts_with(kPngSignature) ||
      (start.starts_with(kJpegSignature) && (named == nullptr || !named->begins_with_anything))) {
    file.fail(
        "expected a point cloud, found an image. Give a photograph as --photo. For an RGB-D frame, add "
        "--depth and --intrinsics");
  }
  if (start.starts_with(kLfsStart)) {
    file.fail("expected a point cloud, found a Git LFS pointer; fetch the file with \"git lfs pull\"");
  }
  if (named != nullptr) return *named;
  if (!options.columns.empty()) return kTextFormat;
  file.fail("expected {}; found the ending {}", all_names(), excerpt(file.path().extension().string()));
}

bool is_cloud_file(const fs::path& path) { return format_by_name(path) != nullptr; }

}  // namespace pixelrace
