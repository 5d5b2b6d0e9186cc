#include "app/loading/record_numbers.hpp"

#include <mutex>

#include "app/io/images/png.hpp"
#include "app/io/sensor/rgbd.hpp"
#include "app/io/writing/values.hpp"
#include "app/loading/inputs.hpp"
#include "cuda/base/error.hpp"
#include "render/core/sampling.hpp"

namespace pixelrace {
namespace {

/// Neighbouring records that are all points. Slots run ahead of records where a reader leaves some unused.
struct PointRange {
  uint64_t slot, record, count;
};

struct FilePoints {
  std::vector<PointRange> ranges;
  uint64_t records = 0;

  static FilePoints all_of(uint64_t records) { return {{{0, 0, records}}, records}; }

  void add_record(uint64_t slot, bool is_a_point) {
    const uint64_t record = records++;
    if (!is_a_point) return;
    if (ranges.empty() || ranges.back().slot + ranges.back().count != slot)
      ranges.push_back({slot, record, 0});
    ++ranges.back().count;
  }
};

FilePoints find_points(const CloudFile& file, Progress& progress) {
  const Reading& reading = file.reading();
  if (reading.layout.grid) return FilePoints::all_of(reading.slots);
  std::mutex mutex;
  std::map<uint64_t, FilePoints> batches;
  const auto sink = [&](uint64_t first, char* bytes, size_t count) {
    FilePoints batch;
    for (const uint8_t is_finite : finite_among(reading.layout, {bytes, count, reading.layout.stride}))
      batch.add_record(first + batch.records, is_finite != 0);
    const std::lock_guard lock(mutex);
    if (count > 0) batches[first] = std::move(batch);
  };
  reading.give(0, reading.slots, sink, progress);
  file.file().check_unchanged();
  FilePoints all;
  for (const auto& [first, batch] : batches) {
    for (const PointRange& own : batch.ranges)
      all.ranges.push_back({own.slot, all.records + own.record, own.count});
    all.records += batch.records;
  }
  return all;
}

FilePoints find_readings(const InputFile& depth_file) {
  FilePoints frame;
  for (const uint16_t depth : read_png16(depth_file).pixels)
    frame.add_record(frame.records, is_a_reading(depth));
  return frame;
}

/// The points that lie in the chosen slots.
FilePoints thinned_by_slot(const FilePoints& file, const Spread& chosen) {
  FilePoints kept{.records = file.records};
  for (const PointRange& range : file.ranges) {
    const uint64_t end = chosen.count_below(range.slot + range.count);
    for (uint64_t i = chosen.count_below(range.slot); i < end; ++i)
      kept.ranges.push_back({chosen[i], range.record + chosen[i] - range.slot, 1});
  }
  return kept;
}

/// The same where the choice is made among the points alone.
FilePoints thinned_by_point(FilePoints file, uint64_t most) {
  uint64_t points = 0;
  for (PointRange& range : file.ranges) range.slot = std::exchange(points, points + range.count);
  return points <= most ? file : thinned_by_slot(file, {points, most});
}

FilePoints points_of_layer(const Inputs& inputs, size_t index, const Layer& layer, Progress& progress) {
  const uint64_t most = inputs.most_points_of(index);
  if (!inputs.are_thinned() && layer.summary.points == layer.pieces.back().end_row)
    return FilePoints::all_of(layer.summary.points);
  const std::shared_ptr<CloudFile> file = inputs.open(index);
  const uint64_t slots = file->reading().slots;
  FilePoints points = find_points(*file, progress);
  if (most >= slots) return points;
  return is_thinned_after_reading(file->reading()) ? thinned_by_point(std::move(points), most)
                                                   : thinned_by_slot(points, {slots, most});
}

/// Lays the points along the layer's pieces, each of which begins at a row of its own.
void add_runs(const Cloud& cloud, uint64_t layer, const FilePoints& file, uint64_t first_record,
              std::vector<RecordNumbers::Run>& runs) {
  auto range = file.ranges.begin();
  uint64_t used = 0;
  for (const Piece& piece : cloud.layers[layer]->pieces) {
    for (uint64_t placed = 0; placed < piece.points;) {
      if (range == file.ranges.end())
        throw Error(cloud.names[layer].path + ": the file has changed since it was opened");
      const uint64_t count = std::min(range->count - used, piece.points - placed);
      runs.push_back({layer << 32 | (piece.first_row + placed), first_record + range->record + used});
      placed += count;
      used += count;
      if (used == range->count) {
        ++range;
        used = 0;
      }
    }
  }
}

}  // namespace

RecordNumbers::RecordNumbers(const LoadRequest& request, const Cloud& cloud, Progress& progress) {
  const auto require_the_same = [&](size_t file, const std::string& now, const fs::path& path) {
    if (now != cloud.fingerprints.at(file))
      throw Error(path.string() + ": the file has changed since it was opened");
  };
  if (request.inputs.empty()) {
    add_runs(cloud, 0, FilePoints::all_of(cloud.size()), 0, runs_);
    return;
  }
  if (!request.depth.empty()) {
    const InputFile depth(request.depth);
    require_the_same(1, depth.fingerprint(), request.depth);
    add_runs(cloud, 0, thinned_by_point(find_readings(depth), cloud.size()), 0, runs_);
    return;
  }
  const Inputs inputs(request, progress);
  for (size_t file = 0; file < request.inputs.size(); ++file)
    require_the_same(file, inputs.fingerprints()[file], request.inputs[file]);
  uint64_t records = 0;
  for (size_t index = 0, layer = 0; index < inputs.size() && layer < cloud.layers.size(); ++index) {
    const LayerName &name = inputs.name(index), &loaded = cloud.names[layer];
    if (name.input != loaded.input || name.scan != loaded.scan) continue;  // it did not open
    const FilePoints points = points_of_layer(inputs, index, *cloud.layers[layer], progress);
    add_runs(cloud, layer++, points, records, runs_);
    records += points.records;
  }
}

}  // namespace pixelrace
