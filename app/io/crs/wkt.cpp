#include "app/io/crs/encodings.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

// The syntax of well-known text is the same in all its versions.

/// KEYWORD[value, ..., CHILD[...], ...]
struct WktNode {
  /// The keyword is kept in lower case.
  std::string keyword;
  /// Numbers, bare words, and quoted text less its quotes.
  std::vector<std::string> values;
  std::vector<WktNode> children;
  /// The text did not end or go wrong within it.
  bool is_closed = false;

  bool is(std::initializer_list<std::string_view> keywords) const {
    return std::ranges::count(keywords, keyword) > 0;
  }

  /// The first that is closed. Null if there is none.
  const WktNode* child(std::initializer_list<std::string_view> keywords) const {
    const auto found = std::ranges::find_if(
        children, [&](const WktNode& node) { return node.is_closed && node.is(keywords); });
    return found == children.end() ? nullptr : &*found;
  }

  /// Empty if it has too few.
  std::string_view value(size_t index) const {
    return index < values.size() ? values[index] : std::string_view();
  }
};

void skip_any_of(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

/// A quote within quotes is doubled. Nothing if they never close.
std::optional<std::string> take_quoted(std::string_view& text) {
  std::string value;
  while (true) {
    const size_t end = text.find('"', 1);
    if (end == std::string_view::npos) return std::nullopt;
    value += text.substr(1, end - 1);
    text.remove_prefix(end + 1);
    if (!text.starts_with('"')) return value;
    value += '"';
  }
}

void take_contents(std::string_view& text, WktNode& node, int depth) {
  constexpr int kDeepest = 32;
  while (depth < kDeepest) {
    skip_any_of(text, ", \t\r\n");
    if (text.empty()) return;
    if (text[0] == ']' || text[0] == ')') {
      text.remove_prefix(1);
      node.is_closed = true;
      return;
    }
    if (text[0] == '"') {
      std::optional<std::string> value = take_quoted(text);
      if (!value) return;
      node.values.push_back(std::move(*value));
      continue;
    }
    const std::string_view word = text.substr(0, text.find_first_of(", \t\r\n[]()\""));
    text.remove_prefix(word.size());
    skip_any_of(text, " \t\r\n");
    if (!text.starts_with('[') && !text.starts_with('(')) {
      node.values.emplace_back(word);
      continue;
    }
    text.remove_prefix(1);
    node.children.push_back({lower_case(word)});
    take_contents(text, node.children.back(), depth + 1);
    if (!node.children.back().is_closed) return;
  }
}

/// The children of the result are the text's outermost nodes, as far as they can be read.
WktNode parse_wkt(std::string_view text) {
  WktNode root;
  take_contents(text, root, 0);
  return root;
}

std::optional<SystemKind> kind_of(const WktNode& node) {
  using enum SystemKind;
  if (node.is({"projcs", "projcrs", "projectedcrs", "derivedprojcrs"})) return kProjected;
  if (node.is({"geogcs", "geogcrs", "geographiccrs"})) return kGeographic;
  if (node.is({"geoccs"})) return kEarthCentred;
  if (node.is({"vert_cs", "vertcs", "vertcrs", "verticalcrs"})) return kVertical;
  if (node.is({"compd_cs", "compoundcrs"})) return kCompound;
  if (node.is({"local_cs", "engcrs", "engineeringcrs"})) return kLocal;
  const WktNode* axes = node.child({"cs"});
  if (axes == nullptr || !node.is({"geodcrs", "geodeticcrs"})) return std::nullopt;
  return lower_case(axes->value(0)) == "cartesian" ? kEarthCentred : kGeographic;
}

std::string code_of(const WktNode& system) {
  std::string code;
  for (const WktNode& id : system.children) {
    if (!id.is_closed || !id.is({"authority", "id"}) || id.value(0).empty() || id.value(1).empty()) continue;
    code = tidy_system_name(fmt::format("{}:{}", id.value(0), id.value(1)));
    // Some writers pass on GeoTIFF's number for a system that has no code.
    constexpr int kNoCode = 32767;
    if (const auto number = epsg_number_in(code))
      return number == kNoCode ? "" : fmt::format("EPSG:{}", *number);
  }
  return code;
}

const WktNode* unit_node_of(const WktNode& node) { return node.child({"unit", "lengthunit", "linunit"}); }

std::optional<Unit> unit_in(const WktNode* node) {
  const auto size = node == nullptr ? std::nullopt : parse_numbers(node->value(1));
  if (!size || size->size() != 1) return std::nullopt;
  // Some writers give every vertical unit the size 1, and then neither name nor size can be trusted.
  if (size->front() == 1 && unit_named(node->value(0)).value_or(metre()) != metre()) return std::nullopt;
  return unit_measuring(size->front(), tidy_system_name(node->value(0)));
}

/// The unit of the first axis that points up or down or, without `vertical`, any other way.
const WktNode* unit_node_of_axis(const WktNode& system, bool vertical) {
  for (const WktNode& axis : system.children) {
    const std::string direction = lower_case(axis.value(1));
    if (axis.is({"axis"}) && (direction == "up" || direction == "down") == vertical && unit_node_of(axis))
      return unit_node_of(axis);
  }
  return nullptr;
}

/// ESRI's text has no codes, but its names are known.
void add_epsg_facts(SystemKind kind, bool states_unit, SystemParts& parts) {
  const auto part_in = [kind](SystemParts& whole) -> SystemPart& {
    return kind == SystemKind::kVertical ? whole.vertical : whole.horizontal;
  };
  SystemPart& part = part_in(parts);
  const auto named = part.code.empty() ? epsg_system_named(part.name, kind) : std::nullopt;
  SystemParts known = parts_of_epsg_code(named ? named->code : epsg_number_in(part.code).value_or(0));
  if (states_unit && !part.unit) part_in(known).unit.reset();
  parts.fill_from(known);
  if (named && !part.code.empty()) part.name = named->name;
}

SystemParts parts_of_single(const WktNode& system, SystemKind kind) {
  const bool is_vertical = kind == SystemKind::kVertical;
  const WktNode* unit = unit_node_of_axis(system, is_vertical);
  if (unit == nullptr) unit = unit_node_of(system);
  SystemParts parts;
  SystemPart& part = is_vertical ? parts.vertical : parts.horizontal;
  part = {tidy_system_name(system.value(0)), code_of(system)};
  if (kind != SystemKind::kGeographic) part.unit = unit_in(unit);
  if (!is_vertical) {
    parts.geographic = kind == SystemKind::kGeographic;
    const WktNode* height_unit = unit_node_of_axis(system, true);
    parts.vertical.unit = unit_in(height_unit != nullptr ? height_unit : system.child({"linunit"}));
  }
  add_epsg_facts(kind, unit != nullptr, parts);
  return parts;
}

SystemParts parts_of_node(const WktNode& node) {
  const std::optional<SystemKind> kind = kind_of(node);
  const bool is_single = kind && kind != SystemKind::kCompound;
  SystemParts parts = is_single ? parts_of_single(node, *kind) : SystemParts();
  for (const WktNode& child : node.children) {
    // Within a projected system, a geographic one is only its base. A vertical one is misplaced, but meant.
    if (is_single ? kind_of(child) == SystemKind::kVertical
                  : kind_of(child) || child.is({"boundcrs", "sourcecrs", "coordinatemetadata"})) {
      parts.fill_from(parts_of_node(child));
    }
  }
  if (kind == SystemKind::kCompound)
    parts.fill_from(parts_of_epsg_code(epsg_number_in(code_of(node)).value_or(0)));
  return parts;
}

/// A code newer than the tables is kept, though nothing else is known of it.
SystemParts parts_of_codes(std::string_view text) {
  const size_t plus = std::min(text.find('+'), text.size());
  const std::optional<int> first = epsg_number_in(text.substr(0, plus));
  if (!first) return {};
  SystemParts parts = parts_of_epsg_code(*first);
  if (!epsg_system(*first)) parts.horizontal.code = fmt::format("EPSG:{}", *first);
  const std::string rest(trimmed(text.substr(plus), "+ "));
  if (const auto second = epsg_number_in(number_in<uint64_t>(rest) ? "EPSG:" + rest : rest)) {
    parts.vertical = parts_of_epsg_code(*second).vertical;
    parts.vertical.code = fmt::format("EPSG:{}", *second);
  }
  return parts;
}

std::string_view without_padding(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return trimmed(text.substr(0, text.find('\0')), " \t\r\n");
}

}  // namespace

SystemParts parts_of_wkt(std::string_view text) {
  text = without_padding(text);
  const WktNode root = parse_wkt(text);
  SystemParts parts = parts_of_node(root);
  if ((parts.geographic || parts.vertical.unit) && root.children.back().is_closed)
    parts.wkt = valid_utf8(text);
  return parts;
}

StatedSystem coordinate_system_from(std::string_view text) {
  text = without_padding(text);
  return (lower_case(text.substr(0, 5)) == "epsg:" ? parts_of_codes(text) : parts_of_wkt(text)).joined();
}

}  // namespace pixelrace
