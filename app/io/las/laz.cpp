// LAZ holds its points in chunks that are compressed apart, so each core can take its own.
#include <tbb/task_arena.h>
#include <lazperf/lazperf.hpp>

#include <algorithm>
#include <mutex>
#include <utility>
#include "app/io/files/blocks.hpp"
#include "app/io/las/fields.hpp"
#include "app/io/las/laz.hpp"
#include "app/io/las/laz_bytes.hpp"
#include "cuda/base/parallel.hpp"
#include "cuda/os/memory.hpp"
#include "render/cloud/pieces.hpp"

namespace pixelrace {
namespace {

struct Chunk {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t points = 0;
  uint64_t first_point = 0;
};

class LazReader {
 public:
  LazReader(const InputFile& file, const LasHeader& header)
      : file_(file),
        header_(header),
        decoded_(header.has_new_format() ? without_waveforms(header) : header),
        first_chunk_(header.point_offset + sizeof(uint64_t)) {}

  Reading outline(Progress& progress) {
    if (header_.points > 0 || header_.end_of_points > first_chunk_ + header_.point_size) {
      read_settings();
      std::optional<std::vector<Chunk>> listed = chunks_from_table(progress);
      if (!listed) is_count_certain_ = header_.points > 0;
      chunks_ = listed ? std::move(*listed) : chunks_from_walking(progress);
    }
    if (chunks_.size() == 1 && chunks_[0].points * decoded_.point_size <= kBlockBytes)
      decode(chunks_[0], chunks_[0].points, all_records_, progress, [](uint64_t, size_t) {});
    Reading reading{.layout = las_layout(decoded_, sample_of(chunks_, progress)), .is_compressed = true};
    // A small file is read in one go, and so keeps its order.
    const std::map<uint64_t, int32_t> levels =
        header_.points > 2 * kPiecePoints ? copc_levels(file_, header_) : std::map<uint64_t, int32_t>();
    const auto level_of = [&](const Chunk& chunk) {
      return levels.contains(chunk.offset) ? levels.at(chunk.offset) : INT32_MAX;
    };
    std::ranges::stable_sort(chunks_, {}, level_of);
    for (size_t i = 0; i < chunks_.size(); ++i) {
      if (i > 0 && level_of(chunks_[i]) != level_of(chunks_[i - 1]))
        reading.level_ends.push_back(reading.slots);
      reading.block_starts.push_back(chunks_[i].first_point = reading.slots);
      reading.slots += chunks_[i].points;
    }
    if (reading.slots < header_.points) {
      reading.warn_of_missing_points(file_.cut_short(reading.slots, header_.points));
    } else if (!is_count_certain_ && reading.slots > 0) {
      reading.warn_of_missing_points(
          file_.message("the header counts {} points, but {} were found, and there may have been more.",
                        header_.points, reading.slots));
    } else if (reading.slots > header_.points) {
      reading.warn(undercount_warning(file_, header_, reading.slots));
    }
    return reading;
  }

  void give(uint64_t first, uint64_t end, const RecordSink& sink, Progress& progress) const {
    if (!all_records_.empty()) {
      progress.advance(chunks_[0].bytes);
      std::vector<char> copy = all_records_;  // the sink may change it
      return sink(0, copy.data(), chunks_[0].points);
    }
    const auto begin = std::ranges::partition_point(
        chunks_, [&](const Chunk& chunk) { return chunk.first_point + chunk.points <= first; });
    const std::span chunks(begin, std::partition_point(begin, chunks_.end(), [&](const Chunk& chunk) {
                             return chunk.first_point < end;
                           }));
    const auto decode_chunk = [&](size_t index, std::vector<char>& buffer) {
      const Chunk& chunk = chunks[index];
      decode(chunk, chunk.points, buffer, progress,
             [&](uint64_t at, size_t count) { sink(chunk.first_point + at, buffer.data(), count); });
      progress.advance(chunk.bytes);
    };
    if (was_forked() || has_room_for_all_threads(chunks)) return for_each_block(chunks.size(), decode_chunk);
    static std::mutex one_at_a_time;
    const std::lock_guard lock(one_at_a_time);
    tbb::task_arena(1).execute([&] { for_each_block(chunks.size(), decode_chunk); });
  }

  /// LAZ has no checksum, and damage decodes to noise. Some writers leave the bounds empty or out of date,
  /// which shows in the first point, since that is not compressed.
  void refuse_strays(const Summary& cloud, bool is_whole) const {
    if (!is_whole || cloud.size() == 0) return;
    const auto longest = [](const glm::dvec3& sides) { return std::max({sides.x, sides.y, sides.z}); };
    const auto excess = [&](const glm::dvec3& min, const glm::dvec3& max) {
      return longest(glm::max(max - header_.stated_max, header_.stated_min - min));
    };
    const auto [x, y, z] = load<std::array<int32_t, 3>>(file_.read_up_to(chunks_[0].offset, 12).data());
    const glm::dvec3 first = header_.grid.offset + header_.grid.scale * glm::dvec3(x, y, z);
    const double size = longest(header_.stated_max - header_.stated_min);
    if (size > 0 && excess(first, first) <= size / 100 && excess(cloud.min, cloud.max) > size) {
      file_.fail(
          "expected points within the header's bounds, found some far outside them: the compressed data is "
          "damaged. If only the bounds are wrong, unpack it to LAS first");
    }
  }

 private:
  /// laz-perf writes to whatever malloc gives it, null included, so its memory is asked for beforehand. When
  /// memory is short, each of its thousands of small tables can take a page.
  uint64_t decoder_bytes(const Chunk& chunk) const {
    constexpr uint64_t kPointwise = 16 << 20, kLayered = 32 << 20, kForAnExtraByte = 48 << 10,
                       kPaddingAPoint = 96;
    const uint64_t extra = header_.extra_size();
    const uint64_t layers =
        chunk.bytes + std::min<uint64_t>(chunk.points, 1 << 20) * (kPaddingAPoint + 2 * extra);
    return extra * kForAnExtraByte + (header_.has_new_format() ? kLayered + layers : kPointwise);
  }

  void require_room(const Chunk& chunk = {}) const {
    if (!has_address_space(decoder_bytes(chunk))) throw std::bad_alloc();
  }

  /// With little room, one thread could take what another has just been promised.
  bool has_room_for_all_threads(std::span<const Chunk> chunks) const {
    constexpr uint64_t kForAThread = 160 << 20;  // its stack, and the heap that glibc reserves for it
    uint64_t most = 0;
    for (const Chunk& chunk : chunks) most = std::max(most, decoder_bytes(chunk));
    return has_address_space(usable_cores() * (most + kForAThread));
  }

  void read_settings() {
    constexpr size_t kItemsAt = 34;
    constexpr size_t kItemSize = 6;
    const std::string& record = header_.laszip;
    if (record.size() < kItemsAt + kItemSize)
      file_.fail("header: expected a \"laszip encoded\" record, found none");
    const auto compressor = load<uint16_t>(&record[0]);
    const auto version = load<uint16_t>(&record[kItemsAt + 4]);
    const int usual = header_.has_new_format() ? 3 : 2;
    if (compressor != usual || version != usual) {
      file_.fail(
          "header: expected LASzip compressor {0} with items of version {0}, found {1} and {2}; unpack it to "
          "LAS first",
          usual, compressor, version);
    }
    chunk_points_ = load<uint32_t>(&record[12]);
    if (chunk_points_ == 0) file_.fail("header: expected a LAZ chunk size above 0, found 0");
  }

  bool chunks_vary() const { return chunk_points_ == lazperf::VariableChunkSize; }

  /// Even identical points take this much room, so a damaged count cannot claim all of memory.
  bool is_plausible(const Chunk& chunk) const {
    constexpr uint64_t kMostPointsAByte = 4096;
    return chunk.bytes >= header_.point_size && chunk.bytes <= file_.bytes_from(chunk.offset) &&
           chunk.points <= chunk.bytes * kMostPointsAByte;
  }

  /// Nothing if the table is missing or does not add up.
  std::optional<std::vector<Chunk>> chunks_from_table(Progress& progress) {
    std::array<char, 8> bytes{};
    file_.read(header_.point_offset, bytes.data(), bytes.size());
    // A writer that cannot seek puts the table's place at the very end.
    if (load<int64_t>(bytes.data()) == -1)
      file_.read(file_.size() - bytes.size(), bytes.data(), bytes.size());
    const auto table = load<uint64_t>(bytes.data());
    if (table < first_chunk_ || file_.bytes_from(table) < bytes.size()) return std::nullopt;
    file_.read(table, bytes.data(), bytes.size());
    const auto count = load<uint32_t>(bytes.data() + 4);
    if (load<uint32_t>(bytes.data()) != 0 || count > (table - first_chunk_) / header_.point_size + 1)
      return std::nullopt;

    ByteSource source(file_, {{table + bytes.size(), file_.size()}});
    std::vector<Chunk> chunks;
    uint64_t offset = first_chunk_;
    try {
      require_room();
      if (count > 0) check_stream_start(file_, table + bytes.size());
      for (const lazperf::chunk& entry :
           lazperf::decompress_chunk_table(source.callback(), count, chunks_vary())) {
        const Chunk chunk{offset, entry.offset, chunks_vary() ? entry.count : chunk_points_};
        offset += chunk.bytes;
        if (chunk.points > 0 && chunk.bytes >= header_.point_size) chunks.push_back(chunk);
      }
    } catch (const OutOfBytes&) {
      return std::nullopt;
    }
    uint64_t found = 0;
    for (Chunk& chunk : chunks) {
      if (!chunks_vary() && &chunk == &chunks.back())
        chunk.points = points_in_last(chunk, header_.points - std::min(found, header_.points), progress);
      if (!is_plausible(chunk)) return std::nullopt;
      found += chunk.points;
    }
    std::erase_if(chunks, [](const Chunk& chunk) { return chunk.points == 0; });
    if (found < header_.points) return std::nullopt;
    return chunks;
  }

  /// A table of equal chunks does not say how full the last is, and the header may have `counted` too few. A
  /// layered chunk has its own count. Any other holds as many points as it takes to use up its bytes.
  uint64_t points_in_last(const Chunk& chunk, uint64_t counted, Progress& progress) {
    counted = std::min(counted, chunk.points);
    if (counted == chunk.points || !is_plausible({chunk.offset, chunk.bytes, counted})) return counted;
    if (header_.has_new_format())
      return std::clamp(layered_chunk_at(chunk.offset).points, counted, chunk.points);
    ByteSource source(file_, {{chunk.offset, chunk.bytes}});
    const auto decoder = make_decoder(source);
    std::vector<char> record(header_.point_size);
    uint64_t points = 0;
    try {
      check_stream_start(file_, chunk.offset + header_.point_size);
      for (; points < chunk.points && source.bytes_given() < chunk.bytes; ++points) {
        if (points % 65536 == 0) progress.check();
        decoder->decompress(record.data());
      }
    } catch (const OutOfBytes&) {
      return counted;
    }
    if (points <= counted || source.bytes_given() < chunk.bytes) return counted;
    try {
      // Very regular points take less than a byte each, so the last byte may hold more of them.
      if (points < chunk.points) decoder->decompress(record.data());
      is_count_certain_ = points == chunk.points;
    } catch (const OutOfBytes&) {
      is_count_certain_ = true;
    }
    return points;
  }

  /// A file that was cut short, or never finished, lacks its table, which comes last.
  std::vector<Chunk> chunks_from_walking(Progress& progress) const {
    std::vector<Chunk> chunks;
    uint64_t offset = first_chunk_;
    for (uint64_t left = header_.points > 0 ? header_.points : kMaxPoints; left > 0;) {
      Chunk chunk = header_.has_new_format()
                        ? layered_chunk_at(offset)
                        : pointwise_chunk_at(offset, std::min<uint64_t>(left, chunk_points_), progress);
      chunk.points = std::min(chunk.points, left);
      if (chunk.points == 0 || !is_plausible(chunk)) break;
      chunks.push_back(chunk);
      offset += chunk.bytes;
      left -= chunk.points;
    }
    return chunks;
  }

  Chunk layered_chunk_at(uint64_t offset) const {
    const LayeredChunk chunk(file_, header_, offset);
    return {offset, chunk.bytes(), chunk.points()};
  }

  /// Such a chunk's end shows only in decoding it.
  Chunk pointwise_chunk_at(uint64_t offset, uint64_t most_points, Progress& progress) const {
    if (chunks_vary())
      file_.fail("byte {}: expected the place of a chunk table, found none that fits", header_.point_offset);
    ByteSource source(file_, {{offset, file_.size()}});
    const auto decoder = make_decoder(source);
    std::vector<char> record(header_.point_size);
    Chunk chunk{offset};
    try {
      check_stream_start(file_, offset + header_.point_size);
      for (; chunk.points < most_points; ++chunk.points) {
        if (chunk.points % 65536 == 0) progress.check();
        decoder->decompress(record.data());
      }
    } catch (const OutOfBytes&) {
      return {offset, file_.bytes_from(offset), chunk.points};
    }
    chunk.bytes = source.bytes_given();
    return chunk;
  }

  lazperf::las_decompressor::ptr make_decoder(ByteSource& source, const Chunk& chunk = {}) const {
    require_room(chunk);
    if (decoded_.has_wave_packets()) return make_wave_packet_decoder(source.callback(), decoded_);
    return lazperf::build_las_decompressor(source.callback(), decoded_.point_format, header_.extra_size());
  }

  ByteSource source_for(const Chunk& chunk, uint64_t points) const {
    if (!header_.has_new_format()) {
      check_stream_start(file_, chunk.offset + header_.point_size);
      return {file_, {{chunk.offset, chunk.bytes}}};
    }
    const LayeredChunk layered(file_, header_, chunk.offset);
    // laz-perf allocates whatever the layer sizes say.
    if (layered.points() < chunk.points || layered.bytes() > chunk.bytes) throw OutOfBytes();
    return layered.source(points);
  }

  /// Calls `use(first, count)` for each batch of records that it puts in `buffer`.
  template <class Use>
  void decode(const Chunk& chunk, uint64_t points, std::vector<char>& buffer, Progress& progress,
              Use use) const {
    const size_t per_batch = std::clamp<uint64_t>(kBlockBytes / decoded_.point_size, 1, points);
    buffer.resize(per_batch * decoded_.point_size);
    try {
      ByteSource source = source_for(chunk, points);
      const auto decoder = make_decoder(source, chunk);
      for (uint64_t first = 0; first < points; first += per_batch) {
        progress.check();
        const size_t count = std::min<uint64_t>(per_batch, points - first);
        for (size_t i = 0; i < count; ++i) decoder->decompress(&buffer[i * decoded_.point_size]);
        use(first, count);
      }
    } catch (const OutOfBytes&) {
      file_.fail("byte {}: expected a LAZ chunk of {} points in {} bytes, found damaged data", chunk.offset,
                 chunk.points, chunk.bytes);
    }
  }

  std::string sample_of(const std::vector<Chunk>& chunks, Progress& progress) const {
    constexpr size_t kFromAChunk = 63;
    if (!all_records_.empty())
      return {all_records_.data(), std::min(all_records_.size(), kFromAChunk * decoded_.point_size)};
    const size_t count = std::min<size_t>(chunks.size(), 15);
    std::string sample;
    std::vector<char> buffer;
    for (size_t i = 0; i < count; ++i) {
      const Chunk& chunk = chunks[i * chunks.size() / count];
      decode(chunk, std::min<uint64_t>(chunk.points, kFromAChunk), buffer, progress,
             [&](uint64_t, size_t records) { sample.append(buffer.data(), records * decoded_.point_size); });
    }
    return sample;
  }

  const InputFile& file_;
  const LasHeader header_;
  /// Describes the records that the decoder gives. Formats 9 and 10 keep their wave packets in a layer apart,
  /// which laz-perf cannot decode.
  const LasHeader decoded_;
  const uint64_t first_chunk_;
  uint32_t chunk_points_ = 0;
  bool is_count_certain_ = true;
  std::vector<Chunk> chunks_;
  /// Of a tiny file, which is decoded only once, since making a decoder takes longer than using it.
  std::vector<char> all_records_;
};

}  // namespace

bool laz_is_enabled() { return true; }

Reading read_laz_points(const InputFile& file, const LasHeader& header, Progress& progress) {
  const auto reader = std::make_shared<LazReader>(file, header);
  Reading reading = reader->outline(progress);
  reading.give = std::bind_front(&LazReader::give, reader);
  reading.describers.emplace_back(std::bind_front(&LazReader::refuse_strays, reader));
  return reading;
}

}  // namespace pixelrace
