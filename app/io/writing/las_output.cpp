#include "app/io/writing/outputs.hpp"

#include <chrono>
#include <mutex>
#include <numeric>

#include "app/io/files/blocks.hpp"
#include "app/io/las/laz.hpp"
#include "app/io/writing/values.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

/// What the header says of the points, from the very records that are written.
struct HeaderTotals {
  Bounds bounds;
  /// How many points have each return number.
  std::array<uint64_t, 16> counts{};
  double earliest = INFINITY, latest = -INFINITY;

  uint64_t points() const { return std::reduce(counts.begin(), counts.end()); }
  void include(const HeaderTotals& other) {
    bounds.include(other.bounds);
    for (size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
    earliest = std::min(earliest, other.earliest);
    latest = std::max(latest, other.latest);
  }
};

HeaderTotals totals_of(const LasPlan& plan, Records records) {
  const RecordLayout& layout = plan.points.layout;
  HeaderTotals totals;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [min, max] = std::ranges::minmax(read_values(axis_field(layout, axis), records));
    totals.bounds.min[axis] = min;
    totals.bounds.max[axis] = max;
  }
  for (const double number : read_values(*field_named(layout, "return_number"), records))
    ++totals.counts[static_cast<size_t>(number)];
  if (const Field* time = field_named(layout, "gps_time");
      time != nullptr && plan.header.minor_version >= 5) {
    for (const double at : read_values(*time, records)) {
      if (at != 0) {
        totals.earliest = std::min(totals.earliest, at);
        totals.latest = std::max(totals.latest, at);
      }
    }
  }
  return totals;
}

void store_totals(const HeaderTotals& totals, LasHeader& header) {
  using namespace las_at;
  char* block = header.block.data();
  const uint64_t points = totals.points();
  if (header.minor_version < 4 && points > UINT32_MAX)
    throw Error(
        fmt::format("expected fewer than 2^32 points for LAS 1.{}, found {}", header.minor_version, points));
  const bool has_legacy_counts =
      header.minor_version < 4 || (!header.has_new_format() && points <= UINT32_MAX);
  store<uint32_t>(block + kLegacyPointCount, has_legacy_counts ? points : 0);
  for (size_t i = 0; i < 5; ++i)
    store<uint32_t>(block + kPointsByReturn + 4 * i, has_legacy_counts ? totals.counts[i + 1] : 0);
  store(block + kPointCount, points);
  for (size_t i = 0; i < 15; ++i) store(block + kLongPointsByReturn + 8 * i, totals.counts[i + 1]);
  for (int axis = 0; axis < 3; ++axis) {
    store(block + kBounds + 16 * axis,
          points > 0 ? std::array{totals.bounds.max[axis], totals.bounds.min[axis]} : std::array{0.0, 0.0});
  }
  const bool has_times = totals.earliest <= totals.latest;
  store(block + kLatestTime, has_times ? totals.latest : 0);
  store(block + kEarliestTime, has_times ? totals.earliest : 0);
}

void store_description(LasHeader& header) {
  using namespace las_at;
  using namespace std::chrono;
  char* block = header.block.data();
  const auto store_name = [&](size_t at, std::string_view name) {
    header.block.replace(at, 32, fmt::format("{}{}", name, std::string(32 - name.size(), '\0')));
  };
  if (!header.block.starts_with("LASF")) {
    std::ranges::copy(std::string_view("LASF"), block);
    store_name(kSystem, "OTHER");
    const sys_days today = floor<days>(system_clock::now());
    const year this_year = year_month_day(today).year();
    store<uint16_t>(block + kCreationDay, (today - sys_days(this_year / January / 1)).count() + 1);
    store<uint16_t>(block + kCreationDay + 2, static_cast<int>(this_year));
  }
  store_name(kSoftware, "Pixelrace");
  store(block + kVersion, std::array<uint8_t, 2>{1, static_cast<uint8_t>(header.minor_version)});
  store<uint16_t>(block + kHeaderSize, kLasHeaderSizes[header.minor_version]);
  store<uint8_t>(block + kPointFormat, header.point_format | (header.compressed ? 0x80 : 0));
  if (header.point_size > UINT16_MAX)
    throw Error(fmt::format("expected LAS records of less than 64 KiB, found {} bytes", header.point_size));
  store<uint16_t>(block + kPointSize, header.point_size);
  for (int axis = 0; axis < 3; ++axis) {
    store(block + kScale + 8 * axis, header.grid.scale[axis]);
    store(block + kOffset + 8 * axis, header.grid.offset[axis]);
  }
  store<uint64_t>(block + kWaveformOffset, 0);
}

void write_record(std::ostream& out, const PlannedRecord& planned, const Progress& progress) {
  const LasRecord& record = planned.record;
  if (planned.copied_from != nullptr) {
    const InputFile& file = *planned.copied_from->file();
    const uint64_t end = record.offset + record.bytes;
    for (uint64_t at = record.offset - record.head_size(); at < end; at += kBlockBytes) {
      progress.check();
      out << file.read_up_to(at, std::min<uint64_t>(kBlockBytes, end - at));
    }
    return file.check_unchanged();
  }
  std::string head(record.head_size(), '\0');
  record.user.copy(&head[2], 16);
  store(&head[18], record.id);
  record.is_extended ? store<uint64_t>(&head[20], planned.body.size())
                     : store<uint16_t>(&head[20], planned.body.size());
  planned.description.copy(&head[head.size() - 32], 32);
  out << head << planned.body;
}

/// Returns how many there are.
uint32_t write_records(std::ostream& out, LasPlan& plan, bool extended, const Progress& progress) {
  uint32_t count = 0;
  for (const PlannedRecord& planned : plan.records) {
    if (planned.record.is_extended != extended) continue;
    if (planned.record.is("LASF_Spec", LasRecord::kWaveforms))
      store<uint64_t>(&plan.header.block[las_at::kWaveformOffset], out.tellp());
    write_record(out, planned, progress);
    ++count;
  }
  return count;
}

}  // namespace

uint64_t output_las(std::ostream& out, std::span<const RecordSource> sources, LasPlan plan,
                    std::vector<std::string>& warnings, Progress& progress) {
  LasHeader& header = plan.header;
  store_description(header);
  const LasRecord laszip{"laszip encoded", LasRecord::kLaszip};
  if (header.compressed) plan.records.push_back({laszip, nullptr, "laz-perf", laszip_record_for(header)});
  const size_t header_size = kLasHeaderSizes[header.minor_version];
  out.seekp(static_cast<std::streamoff>(header_size));
  store(&header.block[las_at::kRecordCount], write_records(out, plan, false, progress));
  if (header.minor_version == 0) out << "\xDD\xCC";  // It marks the start of the points.
  store<uint32_t>(&header.block[las_at::kPointOffset], out.tellp());

  std::mutex mutex;
  HeaderTotals totals;
  const auto count = [&](Records records) {
    const HeaderTotals batch = totals_of(plan, records);
    const std::lock_guard lock(mutex);
    totals.include(batch);
  };
  const auto give_all = [&](const TakeBatches& take) {
    convert_sources(sources, plan.points, count, take, warnings, progress);
  };
  if (header.compressed) {
    write_laz_points(out, header, give_all, progress);
  } else {
    give_all([&](std::span<const std::string> batches) {
      for (const std::string& batch : batches) out << batch;
    });
  }

  const std::streamoff end_of_points = out.tellp();
  const uint32_t extended = write_records(out, plan, true, progress);
  store<uint64_t>(&header.block[las_at::kExtendedRecordOffset], extended > 0 ? end_of_points : 0);
  store(&header.block[las_at::kExtendedRecordCount], extended);
  store_totals(totals, header);
  out.seekp(0) << header.block.substr(0, header_size);
  return totals.points();
}

}  // namespace pixelrace
