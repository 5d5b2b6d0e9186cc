#include <ostream>

#include "app/io/files/blocks.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/las/header.hpp"
#include "app/io/las/writer.hpp"

namespace pixelrace {
namespace {

constexpr uint8_t kFormat = 2;
constexpr size_t kRecordSize = kLasPointSizes[kFormat];

std::string header_for(const PointCloud& cloud) {
  using namespace las_at;
  std::string bytes(kEndOfOldHeader, '\0');
  bytes.replace(0, 4, "LASF");
  bytes.replace(kVersion, 2, "\1\2");
  bytes.replace(kSoftware, 9, "Pixelrace");
  store<uint16_t>(&bytes[kHeaderSize], kEndOfOldHeader);
  store<uint32_t>(&bytes[kPointOffset], kEndOfOldHeader);
  store<uint8_t>(&bytes[kPointFormat], kFormat);
  store<uint16_t>(&bytes[kPointSize], kRecordSize);
  store<uint32_t>(&bytes[kLegacyPointCount], cloud.size());
  store<uint32_t>(&bytes[kPointsByReturn], cloud.size());
  for (int axis = 0; axis < 3; ++axis) {
    store(&bytes[kScale + 8 * axis], cloud.scale[axis]);
    store(&bytes[kOffset + 8 * axis], cloud.origin[axis]);
    store(&bytes[kBounds + 16 * axis], cloud.max[axis]);
    store(&bytes[kBounds + 16 * axis + 8], cloud.min[axis]);
  }
  return bytes;
}

}  // namespace

void write_las(const fs::path& path, const PointCloud& cloud) {
  constexpr uint8_t kOnlyReturn = 1 | 1 << 3;
  constexpr size_t kBlockPoints = kBlockBytes / kRecordSize;
  const Attribute* intensity = cloud.find_attribute("intensity");

  write_file({path, IfTaken::kReplace}, [&](std::ostream& out) {
    out << header_for(cloud);
    std::string block;
    for (size_t first = 0; first < cloud.size() && out; first += kBlockPoints) {
      block.assign(std::min(kBlockPoints, cloud.size() - first) * kRecordSize, '\0');
      for (size_t at = 0, i = first; at < block.size(); at += kRecordSize, ++i) {
        const glm::dvec3 steps = cloud.local(i);
        const Rgb colour = cloud.points[i].colour;
        char* record = &block[at];
        for (int axis = 0; axis < 3; ++axis) store(record + 4 * axis, nearest_of<int32_t>(steps[axis]));
        if (intensity != nullptr) store(record + 12, nearest_of<uint16_t>((*intensity)[i]));
        store(record + 14, kOnlyReturn);
        store(record + 20, std::array{uint16_t(red(colour) * 257), uint16_t(green(colour) * 257),
                                      uint16_t(blue(colour) * 257)});
      }
      out << block;
    }
  });
}

}  // namespace pixelrace
