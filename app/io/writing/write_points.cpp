// A first pass surveys the chosen points, a plan says how to hold them, and a second pass converts them.
#include "app/io/writing/write_points.hpp"

#include "app/io/files/strings.hpp"
#include "app/io/las/laz.hpp"
#include "app/io/writing/outputs.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

bool is_las_ending(std::string_view ending) { return ending == ".las" || ending == ".laz"; }

/// Files that give no point have no say in the plan, unless none gives any.
std::vector<RecordSource> surveyed(std::span<RecordStream> streams, bool is_for_las, Progress& progress) {
  progress.begin("Choosing points", streams.size() * RecordStream::kWork);
  std::vector<RecordSource> sources;
  for (RecordStream& stream : streams) {
    sources.push_back(outline_of(stream));
    // One LAS file's records are copied whatever they hold.
    if (is_for_las && streams.size() == 1 && sources[0].las) return sources;
    survey(sources.back(), progress);
    stream.close();
  }
  const auto is_empty = [](const RecordSource& source) { return source.found.points == 0; };
  if (!std::ranges::all_of(sources, is_empty)) std::erase_if(sources, is_empty);
  return sources;
}

}  // namespace

void check_points_file_name(const fs::path& path) {
  const std::string ending = lower_extension(path);
  if (!is_las_ending(ending) && ending != ".ply" && ending != ".csv") {
    throw UsageError(fmt::format("{}: expected the ending .las, .laz, .ply or .csv, found {}", path.string(),
                                 excerpt(path.extension().string())));
  }
  if (ending == ".laz" && !laz_is_enabled())
    throw UsageError(path.string() +
                     ": this build has no laz-perf, so it cannot write LAZ; name a .las file");
}

WrittenPoints write_points(const Destination& to, std::span<const PointsOrigin> origins,
                           const PointChooser& choose, StatedSystem system, Progress& progress) {
  check_points_file_name(to.path);
  const std::string ending = lower_extension(to.path);
  std::vector<RecordStream> streams;
  streams.reserve(origins.size());
  for (const PointsOrigin& origin : origins) streams.emplace_back(origin, choose);
  std::vector<RecordSource> sources = surveyed(streams, is_las_ending(ending), progress);

  if (!sources.empty() && std::ranges::all_of(sources, &RecordLayout::geographic, &RecordSource::layout) &&
      !system.horizontal)
    system.geographic = true;
  progress.begin("Writing points", sources.size() * RecordStream::kWork);
  WrittenPoints written;
  written.path = write_file(to, [&](std::ostream& out) {
    if (is_las_ending(ending)) {
      written.points = output_las(out, sources, plan_las(sources, system, ending == ".laz", written.warnings),
                                  written.warnings, progress);
    } else {
      const auto output = ending == ".ply" ? output_ply : output_csv;
      written.points = output(out, sources, system, written.warnings, progress);
    }
  });
  for (std::string& warning : written.warnings) warning.insert(0, written.path.string() + ": ");
  return written;
}

}  // namespace pixelrace
