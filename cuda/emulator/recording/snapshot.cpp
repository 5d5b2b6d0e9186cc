#include "cuda/emulator/recording/snapshot.hpp"

namespace pixelrace::emu {

void Snapshot::read(size_t offset, std::span<uint8_t> into) const {
  while (!into.empty()) {
    const size_t within = offset % kChunkBytes, count = std::min(into.size(), kChunkBytes - within);
    const auto& held = (*chunks)[offset / kChunkBytes].bytes;
    held != nullptr ? std::memcpy(into.data(), held->data() + within, count)
                    : std::memset(into.data(), 0, count);
    offset += count;
    into = into.subspan(count);
  }
}

Marks Snapshot::marks_among(size_t offset, size_t count) const {
  Marks all = 0;
  for (size_t part = 0; count > 0; offset += part, count -= part) {
    const Chunk& chunk = (*chunks)[offset / kChunkBytes];
    part = std::min(count, kChunkBytes - offset % kChunkBytes);
    all |= chunk.common;
    for (size_t at = 0; chunk.marks != nullptr && at < part; ++at)
      all |= (*chunk.marks)[offset % kChunkBytes + at];
  }
  return all;
}

/// Where the unwritten values came from is not kept, so they all count as never written.
void Snapshot::restore(Allocation& allocation) const {
  allocation.storage.resize(bytes);
  read(0, allocation.storage);
  allocation.shadow = UnwrittenBytes(bytes);
  for (size_t first = 0, end = 0; first < bytes; first = end + 1) {
    for (end = first; end < bytes && (marks_at(end) & kAnyUnwritten) == 0;) ++end;
    if (end > first) allocation.shadow.mark_written(first, end - first);
  }
}

Snapshot::Chunk chunk_of(std::span<const uint8_t> bytes, std::vector<Marks> marks, Marks common,
                         const Snapshot::Chunk& earlier, const MemoryMeter& meter) {
  const auto is_uniform = [](const auto& list) {
    return std::memcmp(list.data(), list.data() + 1, (list.size() - 1) * sizeof list[0]) == 0;
  };
  Snapshot::Chunk made;
  if (earlier.bytes != nullptr && std::memcmp(earlier.bytes->data(), bytes.data(), bytes.size()) == 0) {
    made.bytes = earlier.bytes;
  } else if (!bytes.empty() && (bytes[0] != 0 || !is_uniform(bytes))) {
    made.bytes = meter.share(std::vector(bytes.begin(), bytes.end()));
  }
  if (marks.empty() || is_uniform(marks)) {
    made.common = marks.empty() ? common : marks[0];
  } else if (earlier.marks != nullptr && *earlier.marks == marks) {
    made.marks = earlier.marks;
  } else {
    made.marks = meter.share(std::move(marks));
  }
  return made;
}

}  // namespace pixelrace::emu
