#include "app/io/writing/las_plan.hpp"

#include "app/io/crs/encodings.hpp"
#include "app/io/writing/merged_fields.hpp"

namespace pixelrace {
namespace {

struct AxisGrid {
  double scale = 1, offset = 0;

  bool reaches(double min, double max) const {
    return std::max(std::abs(min - offset), std::abs(max - offset)) <= std::abs(scale) * (INT32_MAX - 1);
  }
  bool is_a_step(double coordinate) const {
    return std::abs(std::remainder(coordinate - offset, scale)) <=
           4 * DBL_EPSILON * std::max(std::abs(coordinate), std::abs(offset));
  }
  bool operator==(const AxisGrid&) const = default;
};

/// The finest of the sources' grids, if the others lie on it.
std::optional<AxisGrid> shared_grid(std::span<const RecordSource> sources, int axis, double min, double max) {
  std::vector<AxisGrid> grids;
  for (const RecordSource& source : sources) {
    if (!source.layout.grid) return std::nullopt;
    grids.push_back({source.layout.grid->scale[axis], source.layout.grid->offset[axis]});
  }
  if (grids.empty()) return std::nullopt;
  AxisGrid finest = std::ranges::min(grids, {}, [](const AxisGrid& grid) { return std::abs(grid.scale); });
  if (std::ranges::count(grids, finest) == std::ssize(grids)) return finest;
  for (const AxisGrid& grid : grids) {
    if (!finest.is_a_step(grid.offset) || !AxisGrid{finest.scale}.is_a_step(grid.scale)) return std::nullopt;
  }
  if (!finest.reaches(min, max))
    finest.offset += std::rint(((min + max) / 2 - finest.offset) / finest.scale) * finest.scale;
  return finest.reaches(min, max) ? std::optional(finest) : std::nullopt;
}

AxisGrid decimal_grid(int decimals, double min, double max) {
  for (;; --decimals) {
    const double scale = decimals >= 0 ? 1 / std::pow(10.0, decimals) : std::pow(10.0, -decimals);
    const double middle = (min + max) / 2;
    for (const double offset : {0.0, std::rint(middle), std::rint(middle / scale) * scale}) {
      if (const AxisGrid grid{scale, offset}; grid.is_a_step(0) && grid.reaches(min, max)) return grid;
    }
  }
}

/// The sources' own grid if they share one. Otherwise, by their survey, one that holds every point exactly if
/// 32 bits allow it, or else the finest in powers of ten.
Grid choose_grid(std::span<const RecordSource> sources, bool geographic) {
  // About a millimetre, or a centimetre in degrees, leaves room for later work on the file.
  glm::ivec3 decimals = geographic ? glm::ivec3(7, 7, 3) : glm::ivec3(3);
  Bounds bounds;
  for (const RecordSource& source : sources) {
    bounds.include(source.found.bounds);
    decimals = glm::max(decimals, source.found.decimals);
  }
  if (bounds.min.x > bounds.max.x) bounds = {glm::dvec3(0), glm::dvec3(0)};
  // Steps that are far finer across than up would be taken for degrees.
  if (!geographic) decimals = glm::ivec3(std::max({decimals.x, decimals.y, decimals.z}));
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) {
    const double min = bounds.min[axis], max = bounds.max[axis];
    const AxisGrid chosen =
        shared_grid(sources, axis, min, max).value_or(decimal_grid(decimals[axis], min, max));
    grid.scale[axis] = chosen.scale;
    grid.offset[axis] = chosen.offset;
  }
  return grid;
}

/// The kind of record in which a file states its coordinate system.
enum class SystemRecords : uint8_t { kNone, kGeoKeys, kWkt };

bool is_of_the_system(const LasRecord& record) {
  return record.user == "LASF_Projection" || record.is("liblas", LasRecord::kWkt);
}

bool is_the_wkt(const LasRecord& record) { return record.is("LASF_Projection", LasRecord::kWkt); }

bool is_of_waveforms(const LasRecord& record) {
  return record.user == "LASF_Spec" &&
         ((record.id >= 100 && record.id <= 354) || record.id == LasRecord::kWaveforms);
}

/// These say how the source's own points are stored, or where.
bool is_of_the_storage(const LasRecord& record) {
  constexpr uint16_t kSpatialIndex = 30;
  return record.user == "copc" || record.user == "laszip encoded" || record.is("LAStools", kSpatialIndex);
}

void copy_records(const RecordSource& source, const std::function<bool(const LasRecord&)>& wanted,
                  LasPlan& plan) {
  for (const LasRecord& record : source.las->records) {
    if (wanted(record)) plan.records.push_back({record, source.stream});
  }
}

/// The system to be written has lost any part on which the sources, or the user, disagree with this one.
bool says_the_same(const StatedSystem& own, const StatedSystem& system) {
  const auto names_heights = [](const CoordinateSystem& crs) {
    return crs.title() != horizontal_part(crs).title();
  };
  if (!own.title().empty() && system.title().empty()) return false;
  if (names_heights(own) && !names_heights(system)) return false;
  if ((system.horizontal && !own.horizontal) || (system.vertical && !own.unit_of_z())) return false;
  return !are_different(own, system);
}

/// The LAS source whose records of the coordinate system can be copied, if any. One with WKT comes first.
const RecordSource* source_of_system(std::span<const RecordSource> sources, const StatedSystem& system) {
  const RecordSource* chosen = nullptr;
  for (const RecordSource& source : sources) {
    if (!source.las || std::ranges::none_of(source.las->records, is_of_the_system) ||
        !says_the_same(source.las->system, system))
      continue;
    if (!source.las->system.wkt.empty()) return &source;
    if (chosen == nullptr) chosen = &source;
  }
  return chosen;
}

void add_system_record(uint16_t id, const char* description, const std::string& body, LasPlan& plan) {
  const LasRecord record{"LASF_Projection", id, body.size() > UINT16_MAX};
  if (!body.empty()) plan.records.push_back({record, nullptr, description, body});
}

/// False if WKT cannot spell the system out.
bool add_wkt(const StatedSystem& system, LasPlan& plan) {
  const std::string wkt = wkt_for(system);
  if (wkt.empty()) return false;
  plan.header.minor_version = std::max(plan.header.minor_version, 4);
  add_system_record(LasRecord::kWkt, "Coordinate system", wkt + '\0', plan);
  return true;
}

/// Point formats 6 to 10 must have WKT, and no GeoTIFF keys.
SystemRecords copy_system(const RecordSource& from, bool wants_new_format, LasPlan& plan) {
  const LasHeader& las = *from.las;
  const bool has_wkt = std::ranges::any_of(las.records, is_the_wkt);
  if (wants_new_format && has_wkt && is_stated_by_its_wkt(las.system)) {
    copy_records(from, is_the_wkt, plan);
    return SystemRecords::kWkt;
  }
  // Keys without a code may define a projection by its parameters, which would be lost.
  const bool is_known = !las.system.code.empty() || !las.system.wkt.empty();
  if (wants_new_format && is_known && add_wkt(las.system, plan)) return SystemRecords::kWkt;
  copy_records(from, is_of_the_system, plan);
  return has_wkt && (las.encoding() & las_bit::kWkt) != 0 ? SystemRecords::kWkt : SystemRecords::kGeoKeys;
}

SystemRecords add_system(const StatedSystem& system, LasPlan& plan) {
  // Keys leave an older file its version, but hold no more than codes and units.
  const bool wants_wkt = plan.header.minor_version >= 4 || !system.wkt.empty();
  if (wants_wkt && add_wkt(system, plan)) return SystemRecords::kWkt;
  if (system.code.empty() && system.geographic != true && !system.unit_of_z()) return SystemRecords::kNone;
  const GeoKeys keys = geo_keys_for(system);
  add_system_record(LasRecord::kGeoKeys, "GeoTIFF keys", keys.directory, plan);
  add_system_record(LasRecord::kGeoDoubles, "GeoTIFF doubles", keys.doubles, plan);
  add_system_record(LasRecord::kGeoText, "GeoTIFF text", keys.text, plan);
  return SystemRecords::kGeoKeys;
}

/// Takes the first LAS source's block.
void begin_header(std::span<const RecordSource> sources, LasHeader& header) {
  for (const RecordSource& source : sources) {
    header.minor_version = std::max(header.minor_version, source.las ? source.las->minor_version : 4);
    if (!source.las) continue;
    const std::string& block = source.las->block;
    if (header.block.empty()) header.block = block;
    if (load<uint16_t>(&block[las_at::kSourceId]) != load<uint16_t>(&header.block[las_at::kSourceId]))
      store<uint16_t>(&header.block[las_at::kSourceId], 0);
  }
  if (sources.empty()) header.minor_version = 4;
  header.block.resize(kLasHeaderSizes.back());
}

void state_gps_time(const GpsTimeKind& kind, LasHeader& header) {
  if (kind == header.gps_time()) return;
  uint16_t encoding = header.encoding() & ~(las_bit::kStandardTime | las_bit::kOffsetTime);
  if (kind.offset) encoding |= las_bit::kStandardTime;
  if (kind.offset && kind.offset != GpsTimeKind::kAdjustedStandard) {
    encoding |= las_bit::kOffsetTime;
    header.minor_version = std::max(header.minor_version, 5);
    store(&header.block[las_at::kTimeOffset], *kind.offset);
  }
  store(&header.block[las_at::kEncoding], encoding);
}

void warn_of_waveforms(std::span<const RecordSource> sources, const LasHeader& header,
                       std::vector<std::string>& warnings) {
  if (header.has_wave_packets() && (header.encoding() & las_bit::kWaveformsBeside) != 0)
    warnings.emplace_back(
        "the waveforms are in the input's .wdp file; put a copy beside this file, under this file's name.");
  if (!header.has_wave_packets() && std::ranges::any_of(sources, &RecordSource::had_wave_packets)) {
    warnings.push_back(
        fmt::format("waveforms are kept only from one LAS file to another, so they are left out and the "
                    "point format is {}.",
                    header.point_format));
  }
}

}  // namespace

LasPlan plan_las(std::span<RecordSource> sources, const StatedSystem& system, bool compressed,
                 std::vector<std::string>& warnings) {
  LasPlan plan{{.compressed = compressed}};
  LasHeader& header = plan.header;
  begin_header(sources, header);
  if (const std::optional<GpsTimeKind> gps_time = shared_gps_time(sources)) state_gps_time(*gps_time, header);
  const bool are_las = !sources.empty() && std::ranges::all_of(sources, [](const RecordSource& source) {
    return source.las.has_value();
  });
  const bool is_a_copy = are_las && sources.size() == 1;
  const bool wants_new_format = !are_las || std::ranges::any_of(sources, [](const RecordSource& source) {
    return source.las && source.las->has_new_format();
  });
  const RecordSource* with_system = source_of_system(sources, system);
  const SystemRecords records =
      with_system != nullptr ? copy_system(*with_system, wants_new_format, plan) : add_system(system, plan);
  const bool goes_by_keys = records == SystemRecords::kGeoKeys;

  // Keys that WKT cannot replace call for an older point format, but a copy keeps whatever its source has.
  if (are_las && ((is_a_copy && with_system != nullptr) || !goes_by_keys || !wants_new_format)) {
    plan_points_from_las(sources, plan, warnings);
    const auto still_holds = [&](const LasRecord& record) {
      if (record.is("LASF_Spec", LasRecord::kExtraBytes)) return sources.size() == 1;
      return is_of_waveforms(record) ? header.has_wave_packets()
                                     : !is_of_the_system(record) && !is_of_the_storage(record);
    };
    copy_records(sources[0], still_holds, plan);
  } else {
    plan_points_by_values(sources, goes_by_keys, plan, warnings);
  }
  header.point_size = plan.points.layout.stride;
  plan.points.layout.grid = header.grid = choose_grid(sources, system.geographic == true);

  uint16_t encoding = header.encoding();
  if (goes_by_keys) encoding &= ~las_bit::kWkt;
  if (records == SystemRecords::kWkt || (!goes_by_keys && !is_a_copy && header.has_new_format()))
    encoding |= las_bit::kWkt;
  if (!header.has_wave_packets()) encoding &= ~(las_bit::kWaveformsWithin | las_bit::kWaveformsBeside);
  store(&header.block[las_at::kEncoding], encoding);
  warn_of_waveforms(sources, header, warnings);
  return plan;
}

}  // namespace pixelrace
