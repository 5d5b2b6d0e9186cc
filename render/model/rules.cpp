#include "render/model/rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

constexpr std::array kChannelFields{"red", "green", "blue"};

void apply(const ValueTest& test, const PointCloud& points, std::span<uint8_t> keeps) {
  const Filter& filter = test.filter;
  const Attribute *field = points.find_attribute(filter.field),
                  *returns = points.find_attribute(test.returns_field);
  Filter own = filter;
  own.hides = false;
  for (Range& span : own.spans) {
    if (field != nullptr && type_of(*field) == ValueType::kF32)
      std::tie(span.min, span.max) = span_as<float>(span);
  }
  for (size_t i = 0; i < points.size(); ++i) {
    const double value = test.channel >= 0  ? points.points[i].colour >> (16 - 8 * test.channel) & 255
                         : field != nullptr ? (*field)[i]
                                            : 0;
    const bool is_last = filter.last && value >= (returns != nullptr ? (*returns)[i] : 0);
    if ((own.passes(value) || is_last) == filter.hides) keeps[i] = 0;
  }
}

}  // namespace

PlaceTest PlaceTest::about(const glm::dvec3& origin, const glm::dvec3& scale, bool are_floats) const {
  PlaceTest local{direction * scale, spans, hides};
  if (base) {
    const double shift = glm::dot(direction, origin - *base);
    for (Range& span : local.spans) span = {span.min - shift, span.max - shift};
    return local;
  }
  local.direction = direction;
  const double from = glm::dot(direction, origin), step = glm::dot(glm::abs(direction), scale);
  const auto in_steps = [&](double limit, double outward) {
    if (std::isinf(limit)) return limit;
    // Widened by the rounding of the coordinates themselves.
    const double steps = (limit - from + outward * 0x1p-51 * (std::fabs(limit) + std::fabs(from))) / step;
    return are_floats ? narrowed(steps) : steps;
  };
  for (Range& span : local.spans) span = {in_steps(span.min, -1), in_steps(span.max, 1)};
  return local;
}

std::string bare_field_name(const std::string& name) {
  const std::string plain = plain_word(name);
  return plain.starts_with("scalar") ? plain.substr(6) : plain;
}

std::vector<std::string> filter_fields(const Summary& cloud) {
  std::vector<std::string> fields = cloud.fields;
  const auto add = [&](const char* name) {
    if (!cloud.has_field(name)) fields.emplace_back(name);
  };
  for (const char* name : {"x", "y", "z", "height"}) add(name);
  if (cloud.has_colour) std::ranges::for_each(kChannelFields, add);
  return fields;
}

std::optional<std::string> field_meant_by(const Summary& cloud, const std::string& name) {
  const std::vector<std::string> fields = filter_fields(cloud);
  if (std::ranges::count(fields, name) > 0) return name;
  const std::string bare = bare_field_name(name);
  const std::string in_full = bare == "class"                         ? "classification"
                              : bare == "return" || bare == "returns" ? "returnnumber"
                                                                      : bare;
  for (const std::string& wanted : {bare, in_full}) {
    const auto found = std::ranges::find(fields, wanted, bare_field_name);
    if (found != fields.end()) return *found;
  }
  return std::nullopt;
}

std::optional<glm::dvec3> direction_of(const Summary& cloud, const std::string& field, const glm::dvec3& up) {
  if (cloud.has_field(field)) return std::nullopt;
  if (field == "height") return up;
  if (field != "x" && field != "y" && field != "z") return std::nullopt;
  return glm::dmat3(1)[field[0] - 'x'];
}

int channel_of(const Summary& cloud, const std::string& field) {
  const auto* found = std::ranges::find(kChannelFields, field);
  return cloud.has_field(field) || found == kChannelFields.end()
             ? -1
             : static_cast<int>(found - kChannelFields.begin());
}

std::vector<bool> hidden_layers_of(const Cloud& cloud, const std::vector<NamedLayer>& names) {
  std::vector<std::string_view> words(names.size());
  std::ranges::transform(names, words.begin(), &NamedLayer::name);
  std::vector<bool> hidden(cloud.names.size());
  for (const std::vector<size_t>& layers : layers_named(cloud, words)) {
    for (const size_t layer : layers) hidden[layer] = true;
  }
  return hidden;
}

Rules rules_of(const Filtering& filtering, const Cloud& cloud, const glm::dvec3& up) {
  Rules rules{.hides_withheld = !filtering.shows_withheld && cloud.has_field(kWithheldField)};
  for (Filter filter : filtering.filters) {
    const std::optional<std::string> field = field_meant_by(cloud, filter.field);
    // Files leave out a flag that no point has, and one that is still to come may have any field.
    const bool is_unset_flag = plain_word(filter.field) == kWithheldField;
    if (!field && cloud.is_complete && !is_unset_flag) {
      throw UsageError(fmt::format("filter: the cloud has no \"{}\"; choose from {}", filter.field,
                                   fmt::join(filter_fields(cloud), ", ")));
    }
    filter.field = field.value_or(filter.field);
    if (filter.field == kWithheldField) rules.hides_withheld = false;
    if (const std::optional<glm::dvec3> direction = direction_of(cloud, filter.field, up)) {
      rules.places.push_back({*direction, filter.spans, filter.hides});
    } else {
      rules.values.push_back({filter, channel_of(cloud, filter.field),
                              filter.last ? field_meant_by(cloud, "number_of_returns").value_or("") : ""});
    }
  }
  if (rules.hides_withheld) rules.values.push_back({{kWithheldField, {{1, HUGE_VAL}}, true}});
  rules.hidden_layers = hidden_layers_of(cloud, filtering.hidden_layers);
  return rules;
}

void add_rules(const Clip& clip, const ClipBox& box, Rules& rules) {
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec3 unturned = glm::dmat3(1)[axis];
    if (glm::length(box.axes[axis] - unturned) < 1e-15) {
      rules.places.push_back(
          {unturned, {{clip.min.value_or(axis, -HUGE_VAL), clip.max.value_or(axis, HUGE_VAL)}}});
    } else {
      rules.places.push_back(
          {box.axes[axis] * box.stretch, {{-box.half[axis], box.half[axis]}}, false, box.centre});
    }
  }
}

void add_rules(const Section& section, Rules& rules) {
  // A point on the very edge stays, however its distance is rounded.
  const double slack = 0x1p-48 * (glm::length(section.start * section.stretch) + section.length),
               half = section.width / 2 + slack;
  rules.places.push_back({section.away * section.stretch, {{-half, half}}, false, section.start});
  rules.places.push_back(
      {section.along * section.stretch, {{-slack, section.length + slack}}, false, section.start});
}

void apply(const Rules& rules, const PointCloud& points, std::span<uint8_t> keeps) {
  for (const ValueTest& test : rules.values) apply(test, points, keeps);
  for (const PlaceTest& general : rules.places) {
    const PlaceTest test = general.about(points.origin, points.scale, points.remainders.empty());
    for (size_t i = 0; i < points.size(); ++i) {
      if (lies_in(test.spans, glm::dot(test.direction, points.local(i))) == test.hides) keeps[i] = 0;
    }
  }
}

}  // namespace pixelrace
