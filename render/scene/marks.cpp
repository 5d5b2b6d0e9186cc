#include "render/scene/marks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cuda/base/error.hpp"
#include "cuda/base/text.hpp"
#include "render/core/colour_maps.hpp"

namespace pixelrace {
namespace {

std::optional<double> class_named(std::string_view name) {
  for (int code = 0; code < kNamedClasses; ++code) {
    if (plain_word(class_name(code)) == plain_word(name)) return code;
  }
  return std::nullopt;
}

std::optional<Range> span_in(std::string_view item, bool is_of_classes) {
  for (const std::string_view between : {" to ", " - "}) {
    if (const size_t at = item.find(between); at != std::string_view::npos)
      return span_in(fmt::format("{}..{}", item.substr(0, at), item.substr(at + between.size())),
                     is_of_classes);
  }
  const size_t dots = item.find("..");
  if (dots == std::string_view::npos) {
    std::optional<double> value = finite_number(item);
    if (!value && is_of_classes) value = class_named(item);
    return value ? std::optional(Range{*value, *value}) : std::nullopt;
  }
  const auto end = [](std::string_view text, double open) {
    return trimmed(text).empty() ? std::optional(open) : finite_number(trimmed(text));
  };
  const std::optional<double> low = end(item.substr(0, dots), -HUGE_VAL),
                              high = end(item.substr(dots + 2), HUGE_VAL);
  if (!low || !high || item.substr(dots + 2).starts_with('.')) return std::nullopt;
  if (*low > *high) throw UsageError(fmt::format("\"{}\" runs downward; give the lower end first", item));
  return Range{*low, *high};
}

std::string text_of(const Range& span) {
  const auto end = [](double value) { return std::isinf(value) ? "" : fmt::format("{}", value); };
  return span.min == span.max ? end(span.min) : end(span.min) + ".." + end(span.max);
}

}  // namespace

std::string plain_word(std::string_view word) {
  std::string plain;
  for (const unsigned char letter : word) {
    if (letter > 127 || std::isalnum(letter) != 0) plain += static_cast<char>(std::tolower(letter));
  }
  return plain;
}

Filter Filter::parse(std::string_view text) {
  const size_t sign = text.rfind('=');
  std::string_view field = trimmed(text.substr(0, sign));
  Filter filter{.hides = field.ends_with('!')};
  filter.field = trimmed(field.substr(0, field.size() - (filter.hides ? 1 : 0)));
  if (sign == std::string_view::npos || filter.field.empty() || field.ends_with('<') ||
      field.ends_with('>') || field.ends_with('=')) {
    throw UsageError(fmt::format(
        "expected FIELD=LIST or FIELD=LOW..HIGH, such as class=2,6 or z=410..450 or z=410.., found \"{}\"",
        text));
  }
  const std::string plain = plain_word(filter.field);
  const bool is_of_returns = plain.find("return") != std::string::npos;
  std::vector<std::string> items = split(text.substr(sign + 1), ',');
  if (items.empty()) items.emplace_back();
  for (const std::string& item : items) {
    if (is_of_returns && (plain_word(item) == "first" || plain_word(item) == "last")) {
      (plain_word(item) == "first" ? filter.first : filter.last) = true;
    } else if (const std::optional<Range> span = span_in(item, plain.find("class") != std::string::npos)) {
      filter.spans.push_back(*span);
    } else {
      throw UsageError(fmt::format("{}: expected a number{} or LOW..HIGH, found \"{}\"", filter.field,
                                   is_of_returns ? ", first, last" : "", item));
    }
  }
  return filter;
}

std::string Filter::text() const {
  std::vector<std::string> items;
  if (first) items.emplace_back("first");
  for (const Range& span : spans) items.push_back(text_of(span));
  if (last) items.emplace_back("last");
  return fmt::format("{}{}={}", field, hides ? "!" : "", fmt::join(items, ","));
}

bool Filter::passes(double value) const {
  const auto holds = [value](const Range& span) { return value >= span.min && value <= span.max; };
  return (std::ranges::any_of(spans, holds) || (first && value <= 1)) != hides;
}

Tint Tint::parse(std::string_view text) {
  const size_t sign = text.rfind('=');
  const std::optional<Rgb> colour = hex_colour(text.substr(sign + 1));
  if (sign == std::string_view::npos || !colour)
    throw UsageError(fmt::format("expected NAME=RRGGBB, found \"{}\"", text));
  return {std::string(text.substr(0, sign)), *colour};
}

std::string Tint::text() const { return fmt::format("{}={:06x}", layer, colour); }

Measurement Measurement::parse(std::string_view text) {
  const std::vector<std::string> items = split(text, ',');
  Measurement ends;
  for (int i = 0; i < 6; ++i) {
    const std::optional<double> value = items.size() == 6 ? finite_number(items[i]) : std::nullopt;
    if (!value || std::fabs(*value) > 1e30)
      throw UsageError(fmt::format("expected X,Y,Z,X,Y,Z, found \"{}\"", text));
    (i < 3 ? ends.from : ends.to)[i % 3] = *value;
  }
  return ends;
}

std::string Measurement::text() const {
  return fmt::format("{},{},{},{},{},{}", from.x, from.y, from.z, to.x, to.y, to.z);
}

}  // namespace pixelrace
