#include "app/loading/rows.hpp"

#include <bitset>
#include <mutex>

#include "app/io/writing/values.hpp"

namespace pixelrace {
namespace {

/// Puts each record in its slot, from any thread, and then closes up the slots that were not used.
class RowGatherer {
 public:
  RowGatherer(const Reading& reading, const std::vector<std::string>& fields) : layout_(reading.layout) {
    rows_.summary.has_colour = layout_.colour_coding != ColourCoding::kNone;
    rows_.summary.geographic = layout_.geographic;
    rows_.positions.resize(3 * reading.slots);
    if (rows_.summary.has_colour) rows_.colours.resize(3 * reading.slots);
    for (const std::string& name : fields) {
      if (field_named(layout_, name) != nullptr) rows_.fields[name].resize(reading.slots);
    }
  }

  void add(uint64_t first, Records records) {
    if (records.count == 0) return;
    Batch batch{first, records.count};
    for (auto& [name, values] : rows_.fields)
      std::ranges::copy(read_values(*field_named(layout_, name), records), &values[first]);
    const Keeps is_finite = finite_among(layout_, records);
    add_positions(records, is_finite, batch);
    // As on the screen, only points have a say in the range of the colours and in which fields there are.
    close_up(records, is_finite);
    batch.points = records.count;
    if (rows_.summary.has_colour && batch.points > 0) add_colours(records, is_finite, batch);
    ZeroTest zeros(records);
    for (size_t i = 0; i < layout_.attributes.size(); ++i)
      batch.has_values[i] =
          layout_.attributes[i].drop_if_all_zero && !zeros.is_all_zero(layout_.attributes[i]);
    const std::lock_guard lock(mutex_);
    batches_.push_back(batch);
  }

  FileRows finish() {
    std::ranges::sort(batches_, {}, &Batch::first);
    Batch all;
    for (const Batch& batch : batches_) {
      all.count += batch.count;
      all.points += batch.points;
      all.has_values |= batch.has_values;
      all.bounds.include(batch.bounds);
      all.colour_range = std::max(all.colour_range, batch.colour_range);
    }
    for (const Batch& batch : batches_) {
      if (batch.colour_range != all.colour_range) widen(batch, all.colour_range);
    }
    drop_unused_slots(rows_.positions, 3);
    if (rows_.summary.has_colour) drop_unused_slots(rows_.colours, 3);
    for (auto& [name, values] : rows_.fields) drop_unused_slots(values, 1);

    Summary& summary = rows_.summary;
    summary.points = all.points;
    summary.skipped = all.count - all.points;
    if (all.points > 0) {
      summary.min = all.bounds.min;
      summary.max = all.bounds.max;
    }
    for (size_t i = 0; i < layout_.attributes.size(); ++i) {
      const Field& field = layout_.attributes[i];
      if (all.has_values[i] || !field.drop_if_all_zero) summary.fields.push_back(field.name);
    }
    return std::move(rows_);
  }

 private:
  struct Batch {
    size_t first = 0, count = 0, points = 0;
    Bounds bounds;
    ColourRange colour_range = ColourRange::kUnit;
    std::bitset<kMaxAttributes> has_values;
  };

  void add_positions(Records records, const Keeps& is_finite, Batch& batch) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double> values = read_values(axis_field(layout_, axis), records);
      double low = INFINITY, high = -INFINITY;
      for (size_t i = 0; i < records.count; ++i) {
        const double value = is_finite[i] != 0 ? values[i] : NAN;
        rows_.positions[3 * (batch.first + i) + axis] = value;
        low = std::min(low, value);
        high = std::max(high, value);  // in this order they pass over a NaN
      }
      batch.bounds.min[axis] = low;
      batch.bounds.max[axis] = high;
    }
  }

  void set_colour(size_t slot, Rgb colour) {
    uint8_t* channels = &rows_.colours[3 * slot];
    channels[0] = red(colour);
    channels[1] = green(colour);
    channels[2] = blue(colour);
  }

  void add_colours(Records finite, const Keeps& is_finite, Batch& batch) {
    std::vector<Point> points(finite.count);
    batch.colour_range = decode_colours(layout_, finite, points.data());
    for (size_t i = 0, next = 0; i < batch.count; ++i) {
      if (is_finite[i] != 0) set_colour(batch.first + i, points[next++].colour);
    }
  }

  void widen(const Batch& batch, ColourRange file_range) {
    for (size_t slot = batch.first; slot < batch.first + batch.count; ++slot) {
      const uint8_t* channels = &rows_.colours[3 * slot];
      Point point{0, 0, 0, make_rgb(channels[0], channels[1], channels[2])};
      widen_colours(&point, 1, file_range);
      set_colour(slot, point.colour);
    }
  }

  template <class T>
  void drop_unused_slots(std::vector<T>& values, size_t each) const {
    size_t size = 0;
    for (const Batch& batch : batches_) {
      if (each * batch.first != size)
        std::memmove(&values[size], &values[each * batch.first], each * batch.count * sizeof(T));
      size += each * batch.count;
    }
    values.resize(size);
  }

  const RecordLayout& layout_;
  FileRows rows_;
  std::mutex mutex_;
  std::vector<Batch> batches_;
};

}  // namespace

FileRows read_rows(const CloudFile& file, const std::vector<std::string>& fields, Progress& progress) {
  const Reading& reading = file.reading();
  RowGatherer gatherer(reading, fields);
  const auto sink = [&](uint64_t first, char* bytes, size_t count) {
    gatherer.add(first, {bytes, count, reading.layout.stride});
  };
  reading.give(0, reading.slots, sink, progress);
  file.file().check_unchanged();
  FileRows rows = gatherer.finish();
  for (const auto& describe : reading.describers) describe(rows.summary, true);
  return rows;
}

}  // namespace pixelrace
