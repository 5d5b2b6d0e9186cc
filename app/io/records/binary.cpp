#include "app/io/records/binary.hpp"

#include <algorithm>

#include "app/io/files/blocks.hpp"

namespace pixelrace {

void reverse_bytes(const std::vector<Field>& fields, Records records) {
  for (const Field& field : fields) {
    with_type(field.type, [records, offset = field.offset](auto zero) {
      for (size_t i = 0; i < records.count; ++i)
        std::reverse(records[i] + offset, records[i] + offset + sizeof zero);
    });
  }
}

PointCloud build_from_blocks(const InputFile& file, const RecordLayout& layout, uint64_t count,
                             const FetchRecords& fetch, Progress& progress) {
  CloudBuilder builder(file, layout, count);
  const size_t per_block = std::max<size_t>(1, kBlockBytes / layout.stride);
  for_each_block(blocks_for(count, per_block), [&](size_t block, std::vector<char>& buffer) {
    const uint64_t first = block * per_block;
    const size_t records = std::min<uint64_t>(per_block, count - first);
    buffer.resize(records * layout.stride);
    fetch(first, records, buffer.data());
    builder.add(first, buffer.data(), records);
  });
  return builder.finish(progress);
}

PointCloud read_binary_records(const InputFile& file, const RecordLayout& layout, uint64_t start,
                               uint64_t promised, Progress& progress, const std::vector<Field>& big_endian) {
  const uint64_t whole = std::min<uint64_t>(promised, file.bytes_from(start) / layout.stride);
  const auto fetch = [&](uint64_t first, size_t count, char* buffer) {
    progress.advance(count * layout.stride);
    file.read(start + first * layout.stride, buffer, count * layout.stride);
    reverse_bytes(big_endian, {buffer, count, layout.stride});
  };
  PointCloud cloud = build_from_blocks(file, layout, whole, fetch, progress);
  if (whole < promised) cloud.warnings.push_back(file.cut_short(whole, promised));
  return cloud;
}

}  // namespace pixelrace
