#include "app/io/writing/outputs.hpp"

#include "app/io/crs/encodings.hpp"
#include "app/io/writing/conversion.hpp"
#include "app/io/writing/merged_fields.hpp"
#include "app/io/writing/values.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

/// PLY has no scales or no-data values, and few of its readers know integers of 64 bits.
Field ply_field(const MergedField& merged) {
  const Field& field = merged.field;
  const bool needs_double = is_scaled(field) || field.no_data ||
                            (is_long_integer(field.type) && merged.range.magnitude() < kLargestExactWhole);
  return {field.name, needs_double ? Scalar::kF64 : field.type};
}

std::string property_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter <= ' ' || letter == '"'; }, '_');
  const bool is_reserved =
      std::ranges::count(std::array<std::string_view, 7>{"x", "y", "z", "red", "green", "blue", "_"}, name) >
      0;
  return is_reserved ? "source_" + name : name;
}

RecordPlan plan_ply(std::span<const RecordSource> sources) {
  using enum Scalar;
  const auto all_are = [&](auto test) {
    return !sources.empty() && std::ranges::all_of(sources, test, &RecordSource::layout);
  };
  // Programs that draw splats expect floats, and take the colour from the harmonics.
  const bool are_splats =
      all_are([](const RecordLayout& own) { return own.colour_coding == ColourCoding::kHarmonic; });
  const bool are_floats = all_are([](const RecordLayout& own) { return has_float_positions(own); });
  const Scalar axis = are_splats && are_floats ? kF32 : kF64;
  const size_t step = size_of(axis);
  RecordPlan plan{{.stride = 3 * step,
                   .position = {Field{"x", axis, 0}, Field{"y", axis, step}, Field{"z", axis, 2 * step}}}};
  RecordLayout& layout = plan.layout;
  if (has_any_colour(sources) && !are_splats) {
    if (has_wide_colours(sources)) plan.colour_range = ColourRange::kWord;
    const Scalar type = has_wide_colours(sources) ? kU16 : kU8;
    const size_t at = layout.stride, size = size_of(type);
    layout.colour_coding = ColourCoding::kChannels;
    layout.colour = {Field{"red", type, at}, Field{"green", type, at + size},
                     Field{"blue", type, at + 2 * size}};
    layout.stride += 3 * size;
  }
  for (const MergedField& merged : merged_fields(sources, true))
    plan.append(ply_field(merged), unused_name(layout, property_name(merged.field.name)));
  return plan;
}

std::string property_lines(std::span<const Field> fields) {
  constexpr std::array kTypeNames = {"char", "uchar", "short",  "ushort", "int",
                                     "uint", "int64", "uint64", "float",  "double"};
  std::string lines;
  for (const Field& field : fields)
    lines += fmt::format("property {} {}\n", kTypeNames[static_cast<size_t>(field.type)], field.name);
  return lines;
}

}  // namespace

uint64_t output_ply(std::ostream& out, std::span<const RecordSource> sources, const StatedSystem& system,
                    std::vector<std::string>& warnings, Progress& progress) {
  const RecordPlan plan = plan_ply(sources);
  uint64_t expected = 0;
  for (const RecordSource& source : sources) expected += source.found.points;
  const std::optional<GpsTimeKind> gps_time = shared_gps_time(sources);
  out << "ply\nformat binary_little_endian 1.0\ncomment Written by Pixelrace\n"
      << comments_for(system) << (gps_time ? gps_time_comment(*gps_time) : "")
      << fmt::format("element vertex {}\n", expected) << property_lines(plan.layout.position)
      << (plan.layout.colour_coding != ColourCoding::kNone ? property_lines(plan.layout.colour) : "")
      << property_lines(plan.layout.attributes) << "end_header\n";
  std::atomic<uint64_t> points = 0;
  const auto count = [&](Records records) { points += records.count; };
  const auto take = [&](std::span<const std::string> batches) {
    for (const std::string& batch : batches) out << batch;
  };
  convert_sources(sources, plan, count, take, warnings, progress);
  if (points != expected) throw Error("the choice of points changed while they were being written");
  if (std::ranges::any_of(sources, &RecordSource::had_wave_packets))
    warnings.emplace_back("PLY cannot hold waveforms, so they are left out.");
  return points;
}

}  // namespace pixelrace
