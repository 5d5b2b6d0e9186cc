#include <fmt/ranges.h>

#include <bitset>
#include <map>
#include <mutex>

#include "app/io/cloud_file.hpp"
#include "app/io/files/blocks.hpp"
#include "app/io/folders.hpp"
#include "app/io/writing/values.hpp"
#include "app/loading/inputs.hpp"
#include "cuda/base/error.hpp"
#include "pixelrace/scan.hpp"
#include "render/cloud/shared_system.hpp"
#include "render/model/rules.hpp"

namespace pixelrace {
namespace {

/// Every record of a file in its order, including those that are no points.
struct FileRows {
  Summary summary;
  /// Three for each row. Where one coordinate is not finite, all are NaN.
  std::vector<double> positions;
  /// Three for each row, or none.
  std::vector<uint8_t> colours;
  /// The fields that were asked for, and that the file's records hold.
  std::map<std::string, std::vector<double>> fields;

  size_t size() const { return positions.size() / 3; }
};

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
    const KeepFlags is_finite = finite_among(layout_, records);
    add_positions(records, is_finite, batch);
    // As on the screen, only points have a say in the range of the colours and in which fields there are.
    compact(records, is_finite);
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

  void add_positions(Records records, const KeepFlags& is_finite, Batch& batch) {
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

  void add_colours(Records finite, const KeepFlags& is_finite, Batch& batch) {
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

LoadRequest request_to_read(const std::vector<std::string>& paths, const ScanOptions& options) {
  if (paths.empty()) throw UsageError("expected a point-cloud file or a folder of them, found no path");
  for (const std::string& path : paths) {
    if (std::error_code ignored; !fs::exists(path, ignored)) throw Error(path + ": there is no such file");
  }
  const std::vector<std::string> files = with_folders_opened(paths, Progress());
  return {{files.begin(), files.end()}, options.columns};
}

[[noreturn]] void refuse_field(const std::string& field, const std::vector<std::string>& known) {
  if (known.empty()) throw UsageError(fmt::format("there is no field \"{}\", nor any other", field));
  throw UsageError(fmt::format("there is no field \"{}\"; the fields are {}", field, fmt::join(known, ", ")));
}

void blank_withheld_rows(FileRows& file) {
  const auto flags = file.fields.find(kWithheldField);
  if (flags == file.fields.end()) return;
  for (size_t row = 0; row < file.size(); ++row) {
    if (!(flags->second[row] >= 1)) continue;
    std::fill_n(&file.positions[3 * row], 3, NAN);
    if (!file.colours.empty()) std::fill_n(&file.colours[3 * row], 3, 0);
  }
}

FileRows rows_of(const CloudFile& file, const ScanOptions& options, Progress& progress) {
  if (options.withheld) return read_rows(file, options.fields, progress);
  std::vector<std::string> fields = options.fields;
  fields.emplace_back(kWithheldField);
  FileRows rows = read_rows(file, fields, progress);
  blank_withheld_rows(rows);
  if (std::ranges::count(options.fields, kWithheldField) == 0) rows.fields.erase(kWithheldField);
  return rows;
}

void describe_system(const Summary& all, Scan& scan) {
  const CoordinateSystem& crs = all.crs;
  scan.crs = crs.name.empty() ? crs.code : crs.name;
  scan.crs_code = crs.code;
  if (crs.vertical) scan.vertical_unit = crs.vertical->name;
  if (all.geographic) {
    scan.unit = "degree";
  } else if (crs.horizontal) {
    scan.unit = crs.horizontal->name;
    if (crs.vertical) scan.z_scale = crs.vertical->metres / crs.horizontal->metres;
  }
}

/// Uses up `part`, so that the files and their sum are never both in memory. What it lacks is `missing`.
template <class T>
void append_rows(std::vector<T>& whole, std::vector<T> part, size_t size, size_t final_size, T missing) {
  if (size == 0) return;
  part.resize(size, missing);
  if (size == final_size) {
    whole = std::move(part);
    return;
  }
  whole.reserve(final_size);
  whole.insert(whole.end(), part.begin(), part.end());
}

void join_rows(std::vector<FileRows>& files, bool has_colour, Scan& scan) {
  size_t rows = 0;
  for (const FileRows& file : files) rows += file.size();
  for (FileRows& file : files) {
    const size_t own = file.size();
    append_rows<double>(scan.positions, std::move(file.positions), 3 * own, 3 * rows, NAN);
    if (has_colour) append_rows<uint8_t>(scan.colours, std::move(file.colours), 3 * own, 3 * rows, 255);
    for (auto& [name, values] : scan.fields)
      append_rows<double>(values, std::move(file.fields[name]), own, rows, NAN);
  }
}

}  // namespace

Scan read_scan(const std::vector<std::string>& paths, const ScanOptions& options) {
  const LoadRequest request = request_to_read(paths, options);
  Progress progress;
  const Inputs inputs(request, progress);
  std::vector<FileRows> files(inputs.size());
  std::vector<std::exception_ptr> failures(inputs.size());
  for_each_block(inputs.size(), [&](size_t index, std::vector<char>& /*buffer*/) {
    try {
      files[index] = rows_of(*inputs.open(index), options, progress);
    } catch (const Error&) {
      failures[index] = std::current_exception();
    }
  });

  Scan scan;
  std::vector<const Summary*> summaries;
  std::vector<std::string> labels;
  for (size_t index = 0; index < files.size(); ++index) {
    if (failures[index]) continue;
    summaries.push_back(&files[index].summary);
    labels.push_back(inputs.name(index).label);
    for (const auto& [name, values] : files[index].fields) scan.fields.try_emplace(name);
  }
  Summary all = merge_files(summaries);
  inputs.account_for(failures, all, nullptr);
  if (all.is_partial && !options.keep_going)
    throw Error(fmt::format("{} To read the rest, set keep_going", fmt::join(all.warnings, " ")));
  if (const std::optional<SystemConflict> conflict = find_system_conflict(summaries, labels))
    throw UsageError(conflict->description + ". No coordinates are converted, so read them one at a time");
  // A LAS field that is zero throughout is not listed, but whoever asks for it gets the zeros.
  for (const std::string& field : options.fields) {
    if (!scan.fields.contains(field)) refuse_field(field, all.fields);
  }
  join_rows(files, all.has_colour, scan);
  describe_system(all, scan);
  scan.field_names = std::move(all.fields);
  scan.warnings = std::move(all.warnings);
  return scan;
}

}  // namespace pixelrace
