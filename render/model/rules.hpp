// Filters, the clip box and the profile, as tests that a point must pass.
#pragma once

#include <optional>

#include "render/model/shapes.hpp"

namespace pixelrace {

/// Tests a field, or one of the point's own colours.
struct ValueTest {
  /// Its field is spelled as the cloud has it.
  Filter filter;
  /// 0 to 2 for red, green or blue; else -1.
  int channel = -1;
  /// The field that holds the number of returns, if the filter asks for the last return.
  std::string returns_field;
};

/// Tests how far a point lies from `base` in a direction.
struct PlaceTest {
  glm::dvec3 direction;
  std::vector<Range> spans;
  bool hides = false;
  /// None for a test of a coordinate itself. A point that the file has on its limit then passes.
  std::optional<glm::dvec3> base;

  /// The same test of points that are given about an origin, in steps of `scale`.
  PlaceTest about(const glm::dvec3& origin, const glm::dvec3& scale, bool are_floats) const;
};

inline bool lies_in(const std::vector<Range>& spans, double value) {
  return std::ranges::any_of(spans,
                             [&](const Range& span) { return value >= span.min && value <= span.max; });
}

struct Rules {
  std::vector<ValueTest> values;
  std::vector<PlaceTest> places;
  /// One for each layer, or none.
  std::vector<bool> hidden_layers;
  /// One of the tests hides withheld points, though no filter asked for it.
  bool hides_withheld = false;

  bool hides_layer(size_t layer) const { return layer < hidden_layers.size() && hidden_layers[layer]; }
};

constexpr const char* kWithheldField = "withheld";

/// In lower case, without punctuation and without the word that CloudCompare puts before each field's name.
std::string bare_field_name(const std::string& name);
/// What a filter may test in this cloud.
std::vector<std::string> filter_fields(const Summary& cloud);
/// The one of those that a user means by `name`, such as "classification" by "class".
std::optional<std::string> field_meant_by(const Summary& cloud, const std::string& name);

/// The axis that such a field is measured along, if it is a coordinate or the height.
std::optional<glm::dvec3> direction_of(const Summary& cloud, const std::string& field, const glm::dvec3& up);
/// 0 to 2 if it is one of the points' own colours; else -1.
int channel_of(const Summary& cloud, const std::string& field);

std::vector<bool> hidden_layers_of(const Cloud& cloud, const std::vector<NamedLayer>& names);

/// Throws UsageError, with the valid names, if a complete cloud lacks a filter's field.
Rules rules_of(const Filtering& filtering, const Cloud& cloud, const glm::dvec3& up);
void add_rules(const Clip& clip, const ClipBox& box, Rules& rules);
void add_rules(const Section& section, Rules& rules);

/// Clears `keeps` for the points that fail. They must have all their fields.
void apply(const Rules& rules, const PointCloud& points, std::span<uint8_t> keeps);

/// A span in a column's own type, so that 0.3 matches the float that a file holds for it. It may be empty.
template <class T>
std::pair<T, T> span_as(const Range& span) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_same_v<T, double>) {
    return {span.min, span.max};
  } else if constexpr (std::is_same_v<T, float>) {
    return {std::isinf(span.min) ? -Limits::infinity() : narrowed(span.min),
            std::isinf(span.max) ? Limits::infinity() : narrowed(span.max)};
  } else {
    const double low = std::max<double>(std::ceil(span.min), Limits::min()),
                 high = std::min<double>(std::floor(span.max), Limits::max());
    return low <= high ? std::pair(static_cast<T>(low), static_cast<T>(high)) : std::pair(T{1}, T{0});
  }
}

}  // namespace pixelrace
