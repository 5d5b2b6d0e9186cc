#include "app/io/files/strings.hpp"
#include "app/io/records/degrees.hpp"
#include "app/io/records/format.hpp"
#include "app/io/text/records.hpp"
#include "app/io/text/survey.hpp"

namespace pixelrace {
namespace {

using Names = std::vector<std::string>;

/// --columns comes first, then the header, then a guess.
Names name_columns(const InputFile& file, const TextSurvey& survey, Names given) {
  const size_t width = survey.columns.size();
  if (!given.empty()) {
    if (width > 0 && given.size() > width) {
      file.fail("line {}: expected the {} values that --columns names, found {}", survey.table.first_line,
                given.size(), width);
    }
    given.resize(std::max(width, given.size()), "_");
    return given;
  }
  if (survey.table.dialect.delimiter == ' ' && width > 0 && survey.names.size() > width) {
    file.fail(
        "line {}: expected the {} values that the header names, found {}. If names hold spaces, give "
        "--columns",
        survey.table.first_line, survey.names.size(), width);
  }
  if (!survey.names.empty() && survey.unknown_header_line == 0) return survey.names;
  if (width == 0) return {"x", "y", "z"};
  if (!survey.names.empty()) refuse_header(file, survey.columns, survey.names, survey.unknown_header_line);
  return guess_columns(file, survey.columns);
}

/// A column of words is left out, unless it ought to hold a coordinate or a colour.
void leave_out_words(const InputFile& file, const TextSurvey& survey, Names& names,
                     std::vector<std::string>& warnings) {
  const RecordLayout layout = layout_of(columns_named(names));
  for (size_t i = 0; i < std::min(names.size(), survey.columns.size()); ++i) {
    const auto is_among = [&](const auto& fields) {
      return std::ranges::count(fields, names[i], &Field::name) > 0;
    };
    if (!survey.columns[i].is_text || names[i] == "_" || is_among(layout.position) || is_among(layout.colour))
      continue;
    if (survey.columns[i].has_figures && !names_a_label(names[i])) {
      warnings.push_back(file.message("column {}, {}, is left out: it does not hold plain numbers.", i + 1,
                                      excerpt(names[i])));
    }
    names[i] = std::string("_");
  }
}

bool has_finer_xy(const TextSurvey& survey, const Names& names, const RecordLayout& layout) {
  const auto decimals = [&](int axis) {
    const size_t column = std::ranges::find(names, layout.position[axis].name) - names.begin();
    return column < survey.columns.size() ? survey.columns[column].decimals : 0;
  };
  return std::min(decimals(0), decimals(1)) >= std::max<size_t>(decimals(2) + 3, 5);
}

/// Where x and y turn out to be degrees, and the latitude may be the one that was taken for x.
void refuse_latitude_first(const InputFile& file, Names names, bool are_guessed, bool is_finer,
                           Reading& reading) {
  const auto x = std::ranges::find(names, reading.layout.position[0].name);
  const auto y = std::ranges::find(names, reading.layout.position[1].name);
  const auto flag_with = [&](const char* for_x, const char* for_y) {
    *x = for_x;
    *y = for_y;
    return columns_flag(names);
  };
  reading.describers.emplace_back([&file, are_guessed, is_finer,
                                   longitude_first = flag_with("longitude", "latitude"),
                                   latitude_first = flag_with("latitude", "longitude"),
                                   lengths = flag_with("easting", "northing")](const Summary& cloud,
                                                                               bool is_whole) {
    if (!is_whole || !looks_like_degrees(cloud, 1, is_finer)) return;
    const bool fits_either = looks_like_degrees(cloud, 0, is_finer);
    if (fits_either && !are_guessed) return;
    file.fail(
        "x and y look like degrees, and the latitude may come first. Give {}{}, or {} if they are lengths",
        fits_either ? longitude_first + " or " : "", latitude_first, lengths);
  });
}

Reading read_text(const InputFile& file, const ReadOptions& options, Progress& progress) {
  if (std::optional<Reading> grid = read_esri_grid(file, options, progress)) return std::move(*grid);
  TextSurvey survey = survey_text(file);
  // What --columns leaves off the end is passed over, however much that is.
  if (!options.columns.empty() && (survey.rows_differ || options.columns.size() < survey.columns.size()))
    survey.table.has_tails = true;
  Names names = name_columns(file, survey, without_types(options.columns));
  // Between spaces, a description may be any number of words.
  if (survey.table.dialect.delimiter == ' ' && names_a_label(names.back())) survey.table.has_tails = true;
  std::vector<std::string> warnings;
  leave_out_words(file, survey, names, warnings);
  survey.table.columns = columns_named(names);
  for (TextColumn& column : survey.table.columns) column.is_label = names_a_label(column.name);

  Reading reading = read_text_records(file, survey.table, progress);
  reading.describe_with([is_pts = lower_extension(file.path()) == ".pts"](Summary& cloud) {
    cloud.format = is_pts ? "PTS" : "Text";
    if (is_pts) cloud.up = kZUp;
  });
  for (const std::string& warning : warnings) reading.warn(warning);
  if (reading.layout.geographic || names_lengths(reading.layout)) return reading;
  const bool is_finer = has_finer_xy(survey, names, reading.layout);
  refuse_latitude_first(file, names, options.columns.empty() && survey.names.empty(), is_finer, reading);
  recognise_degrees(reading, is_finer);
  return reading;
}

}  // namespace

extern const Format kTextFormat{
    .name = "text (.xyz, .txt, .csv, .asc, .pts)",
    .endings = {".xyz", ".txt", ".csv", ".tsv", ".asc", ".pts", ".xyzn", ".xyzrgb"},
    .signatures = {"ncols ", "NCOLS "},
    .read = read_text};

}  // namespace pixelrace
