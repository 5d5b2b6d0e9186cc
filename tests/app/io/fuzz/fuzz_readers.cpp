// Gives each input to a reader as the file named in PIXELRACE_FUZZ_FILE, whose ending picks the reader.
#include <tbb/global_control.h>

#include <cstdlib>
#include <fstream>

#include "app/io/cloud_file.hpp"
#include "app/io/e57/pages.hpp"
#include "app/io/formats.hpp"
#include "app/io/images/jpeg.hpp"
#include "app/io/images/png.hpp"
#include "app/io/sensor/calibration.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

/// What the renderer relies on, whatever the file held.
void check_cloud(const PointCloud& cloud) {
  require(cloud.remainders.empty() || cloud.remainders.size() == cloud.size());
  for (const Attribute& attribute : cloud.attributes) {
    require(std::visit([](const auto& values) { return values.size(); }, attribute.values) == cloud.size());
  }
  for (int axis = 0; axis < 3; ++axis) {
    require(cloud.scale[axis] > 0 && cloud.min[axis] <= cloud.max[axis]);
    require(std::isfinite(cloud.origin[axis] + cloud.min[axis] + cloud.max[axis]));
  }
  for (const Point& point : cloud.points) {
    require(std::isfinite(double{point.x} + point.y + point.z) && point.colour <= 0xFFFFFF);
  }
}

void read(const std::filesystem::path& path) {
  if (path.extension() == ".json" || path.extension() == ".yaml") {
    require(read_calibration(path.string()).lens.fx != 0);
  } else if (path.extension() == ".png") {
    read_png_scene(path);
    read_png(path);
    read_png16(path);
  } else if (path.extension() == ".jpg") {
    read_jpeg(path);
  } else {
    const InputFile file(path);
    const Format& format = format_of(file, {});
    Progress progress;
    const size_t parts = format.parts != nullptr ? format.parts(file, progress).size() : 1;
    for (size_t part = 0; part < parts; ++part) {
      // Small pieces, so that a small file has several.
      const PieceSource source = std::make_shared<CloudFile>(path, ReadOptions{.part = part}, progress)
                                     ->pieces({.piece_points = 16});
      for (size_t piece = 0; piece < source.size(); ++piece) check_cloud(source.read(piece, progress));
    }
  }
}

/// No change to an E57 file would otherwise get past them.
void mend_checksums(std::string& bytes) {
  if (!bytes.starts_with("ASTM-E57")) return;
  for (size_t at = 0; at + e57::kPageBytes <= bytes.size(); at += e57::kPageBytes)
    store(&bytes[at + e57::kPagePayload], e57::page_checksum(&bytes[at]));
}

}  // namespace
}  // namespace pixelrace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  // Coverage from several threads would not repeat.
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  static const char* const path = std::getenv("PIXELRACE_FUZZ_FILE");
  pixelrace::require(path != nullptr);
  std::filesystem::remove(path);
  std::string bytes(data, size);
  pixelrace::mend_checksums(bytes);
  std::ofstream(path, std::ios::binary) << bytes;
  try {
    pixelrace::read(path);
  } catch (const pixelrace::Error& refusal) {
    pixelrace::require(std::string_view(refusal.what()).starts_with(path));
  }
  return 0;
}
