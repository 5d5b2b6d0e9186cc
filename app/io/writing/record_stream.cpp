#include "app/io/writing/record_stream.hpp"

#include <map>
#include <utility>

#include "app/io/files/blocks.hpp"
#include "app/io/records/cloud_builder.hpp"
#include "app/io/records/reading.hpp"
#include "app/io/writing/values.hpp"
#include "render/cloud/pieces.hpp"
#include "render/core/sampling.hpp"

namespace pixelrace {
namespace {

constexpr size_t kPieceColourAt = 3 * sizeof(double);

RecordLayout layout_of_piece(const PointCloud& piece) {
  using enum Scalar;
  constexpr std::array kTypeOfValues = {kI8, kU8, kI16, kU16, kI32, kU32, kF32, kF64};
  static_assert(kTypeOfValues.size() == std::variant_size_v<Attribute::Values>);
  RecordLayout layout{.stride = kPieceColourAt + sizeof(Rgb),
                      .position = {Field{"x", kF64, 0}, Field{"y", kF64, 8}, Field{"z", kF64, 16}},
                      .geographic = piece.geographic,
                      .colour_coding = piece.has_colour ? ColourCoding::kPacked : ColourCoding::kNone,
                      .colour = {Field{"rgb", kU32, kPieceColourAt}}};
  for (const Attribute& attribute : piece.attributes) {
    layout.attributes.push_back({attribute.name, kTypeOfValues[attribute.values.index()], layout.stride});
    layout.stride += size_of(layout.attributes.back().type);
  }
  return layout;
}

void fill_records(const RecordLayout& layout, const PointCloud& piece, size_t first, Records records) {
  for (size_t i = 0; i < records.count; ++i) {
    const glm::dvec3 position = piece.position(first + i);
    store(records[i], std::array{position.x, position.y, position.z});
    store(records[i] + kPieceColourAt, piece.points[first + i].colour);
  }
  for (const Field& field : layout.attributes) {
    const Attribute* attribute = piece.find_attribute(field.name);
    with_type(field.type, [&]<class T>(T) {
      for (size_t i = 0; i < records.count; ++i)
        store(records[i] + field.offset, static_cast<T>(attribute == nullptr ? 0 : (*attribute)[first + i]));
    });
  }
}

/// Makes points that are in no file look like a file's records. They have the fields of the first piece.
Reading records_of_pieces(const PieceSource& pieces) {
  Progress unwatched;
  // A source of one piece gives it away.
  const auto first_piece = std::make_shared<const PointCloud>(pieces.read(0, unwatched));
  Reading reading{.layout = layout_of_piece(*first_piece),
                  .slots = pieces.cuts.back(),
                  .block_starts = {pieces.cuts.begin(), pieces.cuts.end() - 1}};
  reading.give = [=, layout = reading.layout](uint64_t first, uint64_t end, const RecordSink& sink,
                                              Progress& progress) {
    const size_t per_block = kBlockBytes / layout.stride;
    for (size_t index = 0; index < pieces.size() && pieces.cuts[index] < end; ++index) {
      if (pieces.cuts[index + 1] <= first) continue;
      const auto piece =
          index == 0 ? first_piece : std::make_shared<const PointCloud>(pieces.read(index, progress));
      for_each_block(blocks_for(piece->size(), per_block), [&](size_t block, std::vector<char>& buffer) {
        const size_t at = block * per_block, count = std::min(per_block, piece->size() - at);
        buffer.resize(count * layout.stride);
        fill_records(layout, *piece, at, {buffer.data(), count, layout.stride});
        sink(pieces.cuts[index] + at, buffer.data(), count);
      });
    }
  };
  return reading;
}

/// A reader gives its records in any order, so they are gathered a window at a time.
uint64_t end_of_window(const Reading& reading, uint64_t first) {
  constexpr uint64_t kWindowBytes = 64 << 20;
  const uint64_t end = first + std::clamp<uint64_t>(kWindowBytes / reading.layout.stride, 1, kPiecePoints);
  const auto block = std::ranges::lower_bound(reading.block_starts, end);
  if (reading.block_starts.empty()) return std::min(end, reading.slots);
  return block == reading.block_starts.end() ? reading.slots : std::min(*block, reading.slots);
}

void give_window(const Reading& reading, uint64_t first, uint64_t end, const Progress& progress,
                 const std::function<void(uint64_t slot, Records)>& use) {
  const size_t stride = reading.layout.stride;
  const auto sink = [&](uint64_t slot, char* bytes, size_t count) {
    progress.check();
    const uint64_t from = std::max(slot, first), to = std::min(slot + count, end);
    if (from < to) use(from, {bytes + (from - slot) * stride, to - from, stride});
  };
  Progress unwatched;  // It would count bytes.
  reading.give(first, end, sink, unwatched);
}

/// Which slots hold the points that CloudFile::pieces keeps: it thins a small file's points, and a large
/// one's records.
class Thinning {
 public:
  Thinning(const Reading& reading, uint64_t most, const Progress& progress)
      : slots_(reading.slots), spread_(reading.slots, most) {
    if (most >= slots_ || !is_thinned_after_reading(reading)) return;
    listed_.resize(slots_);
    give_window(reading, 0, slots_, progress, [&](uint64_t slot, Records records) {
      std::ranges::copy(finite_among(reading.layout, records), &listed_[slot]);
    });
    const Spread points(std::ranges::count(listed_, 1), most);
    uint64_t seen = 0, kept = 0;
    for (uint8_t& is_kept : listed_) {
      if (is_kept == 0) continue;
      is_kept = kept < points.size() && points[kept] == seen ? 1 : 0;
      kept += is_kept;
      ++seen;
    }
  }

  void apply(uint64_t first, KeepFlags& keeps) const {
    if (spread_.size() == slots_) return;
    if (!listed_.empty()) {
      std::copy_n(&listed_[first], keeps.size(), keeps.begin());
      return;
    }
    const KeepFlags before = std::exchange(keeps, KeepFlags(keeps.size()));
    for (uint64_t i = spread_.count_below(first), end = spread_.count_below(first + keeps.size()); i < end;
         ++i) {
      const uint64_t at = spread_[i] - first;
      keeps[at] = before[at];
    }
  }

 private:
  uint64_t slots_;
  Spread spread_;
  KeepFlags listed_;
};

}  // namespace

const InputFile* RecordStream::file() {
  if (origin_.pieces) return nullptr;
  if (!file_) file_ = origin_.open();
  const InputFile& input = file_->file();
  if (identity_.empty()) identity_ = input.identity();
  if (identity_ != input.identity()) input.fail("the file changed while its points were being written");
  return &input;
}

const Reading& RecordStream::reading() {
  if (file() != nullptr) return file_->reading();
  if (!of_pieces_) of_pieces_ = records_of_pieces(*origin_.pieces);
  return *of_pieces_;
}

void RecordStream::leave_out_unchosen(const RecordLayout& layout, Records& records) const {
  if (!choose_) return;
  Progress unwatched;
  CloudBuilder builder(layout, records.count, {});
  builder.add(0, records.bytes, records.count);
  KeepFlags keeps(records.count, 1);
  choose_(builder.finish(unwatched), keeps);
  compact(records, keeps);
}

void RecordStream::visit(const Visitor& visitor, Progress& progress) {
  const Reading& source = reading();
  RecordLayout layout = source.layout;
  for (Field& field : layout.attributes) field.drop_if_all_zero = false;
  const Thinning thinning(source, origin_.most_points, progress);
  if (source.slots == 0) progress.advance(kWork);
  for (uint64_t first = 0, end = 0; first < source.slots; first = end) {
    end = end_of_window(source, first);
    std::mutex mutex;
    std::map<uint64_t, std::string> by_slot;
    give_window(source, first, end, progress, [&](uint64_t slot, Records records) {
      KeepFlags keeps = finite_among(layout, records);
      thinning.apply(slot, keeps);
      compact(records, keeps);
      if (records.count == 0) return;
      if (visitor.look) visitor.look(records);
      leave_out_unchosen(layout, records);
      if (records.count == 0) return;
      std::string converted = visitor.convert(records);
      const std::lock_guard lock(mutex);
      by_slot[slot] = std::move(converted);
    });
    std::vector<std::string> batches;
    batches.reserve(by_slot.size());
    for (auto& [slot, batch] : by_slot) batches.push_back(std::move(batch));
    if (visitor.take) visitor.take(batches);
    progress.advance(end * kWork / source.slots - first * kWork / source.slots);
  }
  if (file_) file_->file().check_unchanged();
}

}  // namespace pixelrace
