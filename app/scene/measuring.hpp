#pragma once

#include <fmt/format.h>

#include "render/model/model.hpp"

namespace pixelrace {

/// In the survey's unit.
struct Lengths {
  double slope, horizontal, vertical;
};

inline Lengths lengths_of(const Measurement& ends, const Model& model) {
  glm::dvec3 stretch = model.survey.stretch;
  if (model.cloud->geographic) stretch = {metres_per_degree((ends.from.y + ends.to.y) / 2), stretch.z};
  const glm::dvec3 offset = (ends.to - ends.from) * stretch;
  const double vertical = glm::dot(offset, model.up());
  return {glm::length(offset), glm::length(offset - vertical * model.up()), std::fabs(vertical)};
}

/// Those in the list, and then that of measure-from and measure-to if it has both.
inline std::vector<Measurement> whole_measurements(const Presentation& presentation) {
  std::vector<Measurement> all = presentation.measurements;
  if (presentation.measure_from.given && presentation.measure_to.given)
    all.push_back({to_vector(presentation.measure_from), to_vector(presentation.measure_to)});
  return all;
}

/// A row for each, under a header.
inline std::string measurements_csv(const Presentation& presentation, const Model& model) {
  // A file may name a unit of its own, and a spreadsheet must not take that for a formula or for two cells.
  std::string unit = model.survey.unit ? model.survey.unit->name : "";
  std::erase_if(unit, [](char letter) {
    return std::string_view(",\"=+-@\t\r\n").find(letter) != std::string_view::npos;
  });
  std::string csv = "number,from_x,from_y,from_z,to_x,to_y,to_z,slope,horizontal,vertical,unit\n";
  size_t number = 0;
  for (const Measurement& ends : whole_measurements(presentation)) {
    const Lengths lengths = lengths_of(ends, model);
    csv += fmt::format("{},{:.13g},{:.13g},{:.13g},{:.13g},{:.13g},{:.13g},{:.8g},{:.8g},{:.8g},{}\n",
                       ++number, ends.from.x, ends.from.y, ends.from.z, ends.to.x, ends.to.y, ends.to.z,
                       lengths.slope, lengths.horizontal, lengths.vertical, unit);
  }
  return csv;
}

}  // namespace pixelrace
