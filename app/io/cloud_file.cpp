#include "app/io/cloud_file.hpp"

#include <atomic>

#include "app/io/files/blocks.hpp"
#include "app/io/formats.hpp"
#include "app/io/records/cloud_builder.hpp"
#include "render/core/sampling.hpp"

namespace pixelrace {
namespace {

/// Pieces end where blocks do, and the coarse levels of detail get small ones, to be on show sooner.
std::vector<uint64_t> cuts_of(const Reading& reading, uint64_t piece_points) {
  std::vector<uint64_t> cuts = even_cuts(reading.slots, piece_points);
  if (reading.block_starts.empty() || cuts.size() == 2) return cuts;
  cuts = {0};
  for (size_t i = 1; i < reading.block_starts.size(); ++i) {
    const uint64_t start = reading.block_starts[i], size = start - cuts.back();
    const uint64_t next = i + 1 < reading.block_starts.size() ? reading.block_starts[i + 1] : reading.slots;
    const bool ends_level =
        size >= piece_points / 16 && std::ranges::binary_search(reading.level_ends, start);
    if (size > 0 && start < reading.slots && (ends_level || next - cuts.back() > piece_points))
      cuts.push_back(start);
  }
  cuts.push_back(reading.slots);
  return cuts;
}

/// Gives the builder the records `kept[first]` up to `kept[end]`, as its slots from 0 on.
void feed(const Reading& reading, const Spread& kept, uint64_t first, uint64_t end, CloudBuilder& builder,
          Progress& progress) {
  const size_t stride = reading.layout.stride;
  // Reading a record by itself costs about as much as this many bytes in bulk.
  constexpr uint64_t kBytesOfACall = 2048;
  if (reading.fetch && reading.slots * stride > kept.size() * kBytesOfACall && kept.size() < reading.slots) {
    const size_t per_block = std::max<size_t>(kBlockBytes / 16 / stride, 1);
    return for_each_block(blocks_for(end - first, per_block), [&](size_t block, std::vector<char>& records) {
      const size_t at = block * per_block, count = std::min<uint64_t>(per_block, end - first - at);
      progress.advance(count * stride * reading.slots / kept.size());
      records.resize(count * stride);
      for (size_t i = 0; i < count; ++i) reading.fetch(kept[first + at + i], 1, &records[i * stride]);
      builder.add(at, records.data(), count);
    });
  }
  const auto sink = [&](uint64_t slot, char* bytes, size_t count) {
    const uint64_t from = std::max(kept.count_below(slot), first),
                   to = std::min(kept.count_below(slot + count), end);
    if (from >= to) return;
    char* start = bytes + (kept[from] - slot) * stride;
    for (uint64_t i = from; i < to && kept.size() < reading.slots; ++i)
      std::memmove(start + (i - from) * stride, bytes + (kept[i] - slot) * stride, stride);
    builder.add(from - first, start, to - from);
  };
  reading.give(first == 0 ? 0 : kept[first], end == kept.size() ? reading.slots : kept[end], sink, progress);
}

size_t extra_bytes_of(const RecordLayout& layout, const std::optional<std::vector<std::string>>& fields) {
  size_t bytes = layout.grid || has_float_positions(layout) ? 0 : 2 * sizeof(Point);
  for (const Field& field : layout.attributes) {
    if (!fields || std::ranges::count(*fields, field.name) > 0) bytes += size_of(field.type);
  }
  return bytes;
}

}  // namespace

CloudFile::CloudFile(const fs::path& path, ReadOptions options, Progress& progress)
    : file_(path),
      options_(std::move(options)),
      reading_(format_of(file_, options_).read(file_, options_, progress)) {
  if (reading_.slots > kMaxPoints) file_.fail("expected fewer than 2^32 points, found {}", reading_.slots);
  if (reading_.layout.attributes.size() <= kMaxAttributes) return;
  reading_.layout.attributes.resize(kMaxAttributes);
  reading_.warn(file_.message("only the first {} attributes are kept.", kMaxAttributes));
}

PieceSource CloudFile::pieces(const PieceOptions& options) const {
  const auto self = shared_from_this();
  const bool thins_after = is_thinned_after_reading(reading_, options.piece_points);
  const Spread kept(reading_.slots, thins_after ? UINT64_MAX : options.most_points);
  const bool is_thinned = options.most_points < reading_.slots;
  const auto fields = reading_.fetch && !is_thinned ? options.fields : std::nullopt;
  PieceSource source{.cuts = is_thinned ? even_cuts(kept.size(), options.piece_points)
                                        : cuts_of(reading_, options.piece_points),
                     .extra_bytes = extra_bytes_of(reading_.layout, fields),
                     .coarse_comes_first = !reading_.level_ends.empty(),
                     .last_waits = reading_.last_waits};
  // How bright a file's colours can be is known only once all are read, so each piece notes the range it
  // used.
  const auto ranges = std::make_shared<std::vector<std::atomic<ColourRange>>>(source.size());
  const auto widest_range = [ranges] { return std::max_element(ranges->begin(), ranges->end())->load(); };
  source.read = [=, cuts = source.cuts, most = options.most_points](size_t piece, Progress& progress) {
    CloudBuilder builder(self->reading_.layout, cuts[piece + 1] - cuts[piece],
                         {fields, true, cuts.size() > 2, widest_range()});
    feed(self->reading_, kept, cuts[piece], cuts[piece + 1], builder, progress);
    PointCloud cloud = builder.finish(progress);
    (*ranges)[piece] = builder.colour_range();
    self->file_.check_unchanged();
    return cloud.size() > most ? thinned(cloud, most) : std::move(cloud);
  };
  source.is_outdated = [=](size_t piece) { return (*ranges)[piece] < widest_range(); };
  source.describe = [self](Summary& summary, bool is_whole) {
    const std::vector<Field>& in_order = self->reading_.layout.attributes;
    std::ranges::sort(summary.fields, {}, [&](const std::string& name) {
      return std::ranges::find(in_order, name, &Field::name);
    });
    for (const auto& describe : self->reading_.describers) describe(summary, is_whole);
  };
  if (fields) source.read_fields = field_reader(file_, options_);
  return source;
}

FieldReader CloudFile::field_reader(const InputFile& file, const ReadOptions& options) {
  return [path = fs::absolute(file.path()), identity = file.identity(), options](
             uint32_t first, uint32_t end, const std::vector<std::string>& fields, Progress& progress) {
    const auto require_the_same = [&](const InputFile& now) {
      if (now.identity() != identity)
        now.fail("the file has changed since it was opened; open it again to use its other fields");
    };
    require_the_same(InputFile(path));  // before a changed header can be called damaged
    progress.check();
    Progress unwatched;  // the caller counts tiles, and not bytes
    const CloudFile again(path, options, unwatched);
    const Reading& reading = again.reading_;
    require_the_same(again.file_);
    CloudBuilder builder(reading.layout, end - first, {.fields = fields, .points = false});
    feed(reading, {reading.slots, reading.slots}, first, end, builder, unwatched);
    again.file_.check_unchanged();
    return builder.finish(unwatched).attributes;
  };
}

}  // namespace pixelrace
