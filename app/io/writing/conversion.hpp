#pragma once

#include "app/io/writing/source.hpp"

namespace pixelrace {

/// The records of the file that is being written.
struct RecordPlan {
  RecordLayout layout;
  /// For each attribute, the name of the sources' field that fills it.
  std::vector<std::string> filled_from;
  ColourRange colour_range = ColourRange::kByte;
  /// A LAS source of this point format has the standard part of its records copied as it is.
  int las_format = -1;
  /// This many bytes at the end of every source's records are copied as they are.
  size_t copied_tail = 0;

  /// Puts it at the end of the record.
  void append(Field field, const std::string& name);
};

double full_brightness(ColourRange range);
/// The red, the green and the blue of the records, scaled to that range. A source with no colour is white.
std::array<std::vector<double>, 3> colours_of(const RecordSource& source, Records records, ColourRange range);

void warn_of_unwritten_fields(std::span<const RecordSource> sources, std::vector<std::string>& warnings);

/// Gives `take` all the chosen points in order, as the plan's records, and warns of any value that changed.
/// `look` sees each batch before, on any thread.
void convert_sources(std::span<const RecordSource> sources, const RecordPlan& plan,
                     const std::function<void(Records)>& look, const TakeBatches& take,
                     std::vector<std::string>& warnings, Progress& progress);

}  // namespace pixelrace
