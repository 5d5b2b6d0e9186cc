// COLMAP's points3D.bin. Its points3D.txt is a table like any other, and gives the same fields.
#include "app/io/files/file_cursor.hpp"
#include "app/io/records/binary.hpp"
#include "app/io/records/format.hpp"

namespace pixelrace {
namespace {

/// An id, a position, a colour and an error. The point's track follows them.
constexpr size_t kStride = 43;
using Record = std::array<char, kStride>;

Reading read_colmap_points(const InputFile& file, const ReadOptions& /*options*/, Progress& progress) {
  constexpr size_t kBytesOfASighting = 8;
  FileCursor cursor(file, "COLMAP's points", progress);
  // Only the tracks' lengths say where a record starts, so all are gathered first.
  const auto records = std::make_shared<std::vector<Record>>(cursor.take_count(kStride + sizeof(uint64_t)));
  for (Record& record : *records) {
    record = cursor.take<Record>();
    cursor.skip_list(kBytesOfASighting);
  }
  if (cursor.bytes_left() > 0)
    file.fail("expected COLMAP's {} points and no more, found {} bytes after them", records->size(),
              cursor.bytes_left());
  const RecordLayout layout = layout_by_names({{"POINT3D_ID", Scalar::kU64, 0},
                                               {"x", Scalar::kF64, 8},
                                               {"y", Scalar::kF64, 16},
                                               {"z", Scalar::kF64, 24},
                                               {"red", Scalar::kU8, 32},
                                               {"green", Scalar::kU8, 33},
                                               {"blue", Scalar::kU8, 34},
                                               {"ERROR", Scalar::kF64, 35}},
                                              kStride);
  Reading reading = read_in_blocks(layout, records->size(), file.size(),
                                   [records](uint64_t first, size_t count, char* buffer) {
                                     std::memcpy(buffer, records->data() + first, count * kStride);
                                   });
  reading.describe_with([](Summary& cloud) { cloud.format = "COLMAP points"; });
  return reading;
}

}  // namespace

extern const Format kColmapFormat{.name = "COLMAP's points3D.bin", .read = read_colmap_points};

}  // namespace pixelrace
