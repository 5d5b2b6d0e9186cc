#include "app/io/writing/las_plan.hpp"

#include <map>

#include "app/io/files/strings.hpp"
#include "app/io/las/fields.hpp"
#include "app/io/writing/merged_fields.hpp"
#include "app/io/writing/values.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

RecordLayout standard_layout(int format, int minor_version = 4) {
  return las_layout(
      {.minor_version = minor_version, .point_format = format, .point_size = kLasPointSizes[format]});
}

int format_with(bool is_new, bool time, bool colour, bool infrared) {
  if (is_new) return infrared ? 8 : colour ? 7 : 6;
  return (time ? 1 : 0) + (colour ? 2 : 0);
}

void begin_points(int format, LasPlan& plan) {
  plan.header.point_format = plan.points.las_format = format;
  plan.points.layout = standard_layout(format, plan.header.minor_version);
  for (const Field& field : plan.points.layout.attributes) plan.points.filled_from.push_back(field.name);
}

void add_descriptors(std::string descriptors, LasPlan& plan) {
  if (descriptors.size() > UINT16_MAX) {
    throw Error(
        fmt::format("expected at most {} extra fields for a LAS file, found {}; PLY has no such limit",
                    UINT16_MAX / kExtraDescriptorBytes, descriptors.size() / kExtraDescriptorBytes));
  }
  if (descriptors.empty()) return;
  const LasRecord record{"LASF_Spec", LasRecord::kExtraBytes};
  plan.records.push_back({record, nullptr, "Extra bytes", std::move(descriptors)});
}

/// Readers put extra bytes beside the standard fields, so their names must differ.
void add_extra_bytes(std::span<const MergedField> fields, LasPlan& plan, std::vector<std::string>& warnings) {
  constexpr size_t kLongestName = 32;
  constexpr std::array<std::string_view, 6> kReserved = {"x", "y", "z", "red", "green", "blue"};
  RecordPlan& points = plan.points;
  std::string descriptors;
  for (const MergedField& merged : fields) {
    const std::string& name = merged.field.name;
    const auto standard = std::ranges::find(points.filled_from, name);
    const bool is_standard = standard != points.filled_from.end();
    if (is_standard) standard->clear();
    const bool is_taken = is_standard || std::ranges::count(kReserved, lower_case(name)) > 0;
    const std::string new_name = unused_name(points.layout, is_taken ? "source_" + name : name, kLongestName);
    points.append(merged.field, new_name);
    descriptors += las_descriptor_of(points.layout.attributes.back());
    if (new_name != name) {
      warnings.push_back(fmt::format(
          "{} is written as the extra field {}, since LAS {}.", name, new_name,
          is_standard ? "has no room for its values in the standard one" : "does not allow that name"));
    }
  }
  add_descriptors(std::move(descriptors), plan);
}

void warn_of_gaps(std::span<const MergedField> fields, const RecordLayout& standard,
                  std::vector<std::string>& warnings) {
  std::string names;
  for (const MergedField& merged : fields) {
    const std::string& name = merged.field.name;
    if (!merged.is_in_all && merged.range.magnitude() > 0 && field_named(standard, name) != nullptr)
      names += (names.empty() ? "" : ", ") + name;
  }
  if (!names.empty())
    warnings.push_back(fmt::format(
        "some inputs lack these fields, so their points have 0 there, or return 1 of 1: {}.", names));
}

bool have_same_extra_bytes(const LasHeader& one, const LasHeader& other) {
  return one.extra_size() == other.extra_size() &&
         std::ranges::equal(
             las_extra_fields(one), las_extra_fields(other), [&](const Field& a, const Field& b) {
               return a.name == b.name && one.point_size - a.offset == other.point_size - b.offset &&
                      are_encoded_alike(a, b);
             });
}

/// One file's least and greatest values do not hold for several.
std::string without_stated_ranges(std::string descriptors) {
  constexpr int kHasMinAndMax = 2 | 4;
  for (size_t at = 0; at + kExtraDescriptorBytes <= descriptors.size(); at += kExtraDescriptorBytes) {
    if (descriptors[at + 2] != 0)
      descriptors[at + 3] = static_cast<char>(descriptors[at + 3] & ~kHasMinAndMax);
  }
  return descriptors;
}

/// So that "scalar_Return_Number", "ReturnNumber" and "return_number" are one.
std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  if (bare.starts_with("scalar_")) bare.erase(0, 7);
  std::erase_if(bare, [](char letter) { return letter == '_' || letter == ' ' || letter == '-'; });
  return bare;
}

void use_standard_names(RecordLayout& layout) {
  std::map<std::string, std::string> names = {{"scananglerank", "scan_angle"},
                                              {"scandirectionflag", "scan_direction"},
                                              {"nir", "near_infrared"},
                                              {"infrared", "near_infrared"},
                                              {"scanchannel", "scanner_channel"}};
  for (const Field& field : standard_layout(8).attributes) names[bare_name(field.name)] = field.name;
  for (Field& field : layout.attributes) {
    const auto standard = names.find(bare_name(field.name));
    if (standard != names.end() && field_named(layout, standard->second) == nullptr)
      field.name = standard->second;
  }
}

bool has_place_in(const RecordLayout& standard, const MergedField& merged) {
  const Field* place = field_named(standard, merged.field.name);
  const ValueRange& range = merged.range;
  if (place == nullptr) return false;
  if (place->type == Scalar::kF64)
    return !is_long_integer(merged.field.type) || range.magnitude() < kLargestExactWhole;
  if (range.has_nan || !(is_scaled(*place) ? range.is_in_scan_steps : range.is_whole)) return false;
  return with_type(place->type, [&]<class T>(T) {
    const double most = place->mask != 0 ? place->mask >> std::countr_zero(place->mask)
                                         : static_cast<double>(std::numeric_limits<T>::max());
    return range.min / place->scale >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
           range.max / place->scale <= most;
  });
}

}  // namespace

void plan_points_from_las(std::span<const RecordSource> sources, LasPlan& plan,
                          std::vector<std::string>& warnings) {
  const auto any = [&](auto test) {
    return std::ranges::any_of(sources, [&](const RecordSource& source) { return test(*source.las); });
  };
  const auto any_has = [&](const char* name) {
    return any([&](const LasHeader& las) {
      return field_named(standard_layout(las.point_format), name) != nullptr;
    });
  };
  const LasHeader& first = *sources[0].las;
  // A wave packet points into its own file's waveforms.
  const bool keeps_format = sources.size() == 1 && !(plan.header.compressed && first.has_wave_packets());
  const int format = keeps_format
                         ? first.point_format
                         : format_with(any(std::mem_fn(&LasHeader::has_new_format)), any_has("gps_time"),
                                       has_any_colour(sources), any_has("near_infrared"));
  begin_points(format, plan);
  if (any([&](const LasHeader& las) {
        return without_waveforms(las).point_format != without_waveforms(first).point_format;
      }))
    warnings.push_back(
        fmt::format("the inputs differ in point format, so all are written as format {}.", format));
  if (has_wide_colours(sources)) {
    plan.points.colour_range = ColourRange::kWord;
    const auto is_narrow = [](const RecordSource& source) {
      return source.is_lit && source.colour_range == ColourRange::kByte && has_any_colour({&source, 1});
    };
    if (std::ranges::any_of(sources, is_narrow))
      warnings.emplace_back(
          "some inputs have colours of 8 bits, which are multiplied by 257 to match the others.");
  }

  std::vector<MergedField> fields = merged_fields(sources, false);
  warn_of_gaps(fields, plan.points.layout, warnings);
  if (any([&](const LasHeader& las) { return !have_same_extra_bytes(first, las); })) {
    std::erase_if(fields, [&](const MergedField& merged) {
      return field_named(plan.points.layout, merged.field.name) != nullptr;
    });
    return add_extra_bytes(fields, plan, warnings);
  }
  plan.points.copied_tail = first.extra_size();
  plan.points.layout.stride += first.extra_size();
  if (sources.size() > 1) add_descriptors(without_stated_ranges(first.extra_bytes), plan);
}

void plan_points_by_values(std::span<RecordSource> sources, bool needs_old_format, LasPlan& plan,
                           std::vector<std::string>& warnings) {
  for (RecordSource& source : sources) use_standard_names(source.layout);
  std::vector<MergedField> fields = merged_fields(sources, true);
  const auto places_in = [&](int format) {
    return std::ranges::count_if(fields, std::bind_front(has_place_in, standard_layout(format)));
  };
  const bool colour = has_any_colour(sources);
  const int old_format = format_with(false, places_in(1) > places_in(0), colour, false);
  const int new_format = format_with(true, true, colour, colour && places_in(8) > places_in(7));
  const bool is_old =
      plan.header.minor_version < 5 && (needs_old_format || places_in(old_format) > places_in(new_format));
  begin_points(is_old ? old_format : new_format, plan);
  plan.points.colour_range = ColourRange::kWord;
  const auto extras =
      std::ranges::stable_partition(fields, std::bind_front(has_place_in, plan.points.layout));
  warn_of_gaps({fields.begin(), extras.begin()}, plan.points.layout, warnings);
  add_extra_bytes({extras.begin(), extras.end()}, plan, warnings);
}

}  // namespace pixelrace
