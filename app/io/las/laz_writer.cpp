#include <lazperf/lazperf.hpp>
#include <lazperf/vlr.hpp>

#include "app/io/files/blocks.hpp"
#include "app/io/las/laz.hpp"

namespace pixelrace {
namespace {

constexpr uint32_t kPointsAChunk = 50'000;

lazperf::OutputCb appender_to(std::string& bytes) {
  return [&bytes](const unsigned char* more, size_t count) {
    bytes.append(reinterpret_cast<const char*>(more), count);
  };
}

std::string compressed_chunk(const LasHeader& header, std::string_view records) {
  std::string bytes;
  const auto compressor =
      lazperf::build_las_compressor(appender_to(bytes), header.point_format, header.extra_size());
  for (size_t at = 0; at < records.size(); at += header.point_size) compressor->compress(&records[at]);
  compressor->done();
  return bytes;
}

}  // namespace

std::string laszip_record_for(const LasHeader& header) {
  const std::vector<char> body =
      lazperf::laz_vlr(header.point_format, header.extra_size(), kPointsAChunk).data();
  return {body.begin(), body.end()};
}

void write_laz_points(std::ostream& out, const LasHeader& header,
                      const std::function<void(const TakeBatches&)>& give_all, const Progress& progress) {
  const auto write_number = [&out](auto number) {
    out.write(reinterpret_cast<const char*>(&number), sizeof number);
  };
  const std::streamoff start = out.tellp();
  write_number(int64_t{0});

  const size_t chunk_bytes = kPointsAChunk * header.point_size;
  std::string waiting;
  std::vector<uint32_t> sizes;
  const auto write_chunks = [&](size_t count) {
    std::vector<std::string> chunks(count);
    for_each_block(count, [&](size_t index, std::vector<char>&) {
      progress.check();
      chunks[index] =
          compressed_chunk(header, std::string_view(waiting).substr(index * chunk_bytes, chunk_bytes));
    });
    waiting.erase(0, count * chunk_bytes);
    for (const std::string& chunk : chunks) {
      out << chunk;
      sizes.push_back(chunk.size());
    }
  };
  give_all([&](std::span<const std::string> batches) {
    for (const std::string& batch : batches) waiting += batch;
    // Small files and narrow choices give too few at a time to keep the cores busy.
    constexpr size_t kWorthStarting = 32 << 20;
    if (waiting.size() >= kWorthStarting) write_chunks(waiting.size() / chunk_bytes);
  });
  write_chunks(blocks_for(waiting.size(), chunk_bytes));

  const std::streamoff table_place = out.tellp();
  write_number(std::array<uint32_t, 2>{0, static_cast<uint32_t>(sizes.size())});
  std::string table;
  if (!sizes.empty()) lazperf::compress_chunk_table(appender_to(table), sizes);
  out << table;
  out.seekp(start);
  write_number(int64_t{table_place});
  out.seekp(0, std::ios::end);
}

}  // namespace pixelrace
