#include "render/tasks/definition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cuda/base/text.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {
namespace {

constexpr double kLargestCount = 1 << 28;
constexpr uint32_t kLargestSide = 4096;

// clang-format off
constexpr auto kElements = std::to_array<std::pair<std::string_view, emu::Element>>({
    {"int", {emu::kS32}}, {"unsigned", {emu::kU32}}, {"unsigned int", {emu::kU32}}, {"float", {emu::kF32}}, {"double", {emu::kF64}},
    {"unsigned char", {emu::kU8}}, {"long long", {emu::kS64}}, {"unsigned long long", {emu::kU64}},
    {"uchar3", {emu::kU8, 3}}, {"uchar4", {emu::kU8, 4}}, {"int2", {emu::kS32, 2}}, {"float2", {emu::kF32, 2}}, {"float3", {emu::kF32, 3}},
    {"float4", {emu::kF32, 4}}});
// clang-format on

template <class... Parts>
void require(bool holds, fmt::format_string<Parts...> otherwise, Parts&&... parts) {
  if (!holds) throw UsageError(fmt::format(otherwise, std::forward<Parts>(parts)...));
}

void require_a_name(const std::string& name, const char* what) {
  const auto fits = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  require(!name.empty() && std::ranges::all_of(name, fits) && (name[0] < '0' || name[0] > '9'),
          "expected a name of letters, digits and underscores for {}, found \"{}\"", what, name);
}

void check_value(const TaskField& field, double value) {
  require(value >= field.low && value <= field.high && (!field.is_whole() || value == std::floor(value)),
          "{}: expected a {}number from {} to {}, found {}", field.name, field.is_whole() ? "whole " : "",
          field.low, field.high, value);
}

std::string to_text(const emu::Dimensions& shape) {
  return fmt::format("{}", fmt::join(std::span(shape.sides)
                                         .first(shape.sides[2] > 1   ? 3
                                                : shape.sides[1] > 1 ? 2
                                                                     : 1),
                                     "x"));
}

void check_field(const TaskDefinition& task, const TaskField& field) {
  require_a_name(field.name, "a field");
  require(task.field(field.name) == &field && field.name != "block" && field.name != "blocks",
          "the name {} is taken", field.name);
  const emu::Element element = field.element();
  if (!element.is_known()) {
    std::vector<std::string_view> names(kElements.size());
    std::ranges::transform(kElements, names.begin(), [](const auto& each) { return each.first; });
    require(false, "{}: expected one of {}, or a pointer to one, found \"{}\"", field.name,
            fmt::join(names, ", "), field.type);
  }
  if (field.is_buffer()) {
    require(!field.count.empty(), "{}: a buffer needs a \"count\"", field.name);
    require(field.right.empty() || !field.is_read_only(), "{}: a result cannot be const", field.name);
    return;
  }
  require(field.type == "int" || field.type == "float", "{}: a parameter is an int or a float", field.name);
  require(field.count.empty() && field.start.empty() && field.right.empty(),
          "{}: only a buffer, whose type ends in *, has a count, a start or a right value", field.name);
  require(field.low >= INT32_MIN && field.high <= INT32_MAX, "{}: its range is past that of an int",
          field.name);
  check_value(field, field.value);
}

}  // namespace

emu::Element TaskField::element() const {
  std::string_view bare = type;
  if (is_read_only()) bare.remove_prefix(std::size("const"));
  if (is_buffer()) bare = bare.substr(0, bare.find_last_not_of(' ', bare.size() - 2) + 1);
  const auto* found = std::ranges::find_if(kElements, [&](const auto& each) { return each.first == bare; });
  return found == kElements.end() ? emu::Element() : found->second;
}

const TaskField* TaskDefinition::field(std::string_view wanted) const {
  const auto found = std::ranges::find(fields, wanted, &TaskField::name);
  return found == fields.end() ? nullptr : &*found;
}

bool TaskDefinition::covers_the_picture() const {
  return !entries.empty() && entries[0].threads == std::vector<std::string>{"width", "height"};
}

std::vector<std::string> TaskDefinition::checked_blocks() const {
  std::set<std::pair<uint64_t, std::string>> sorted;
  for (const std::string& check : checks) {
    const emu::Dimensions shape = parse_setup(*this, check).block;
    sorted.emplace(shape.count(), to_text(shape));
  }
  std::vector<std::string> shapes(sorted.size());
  std::ranges::transform(sorted, shapes.begin(), [](const auto& each) { return each.second; });
  return shapes;
}

emu::Dimensions TaskSetup::block_of(const EntryPoint& entry) const {
  const bool fits = std::ranges::all_of(std::span(block.sides).subspan(entry.threads.size()),
                                        [](uint32_t side) { return side == 1; });
  return fits ? block : emu::Dimensions(static_cast<uint32_t>(block.count()));
}

emu::Dimensions parse_dimensions(std::string_view text) {
  emu::Dimensions dimensions;
  std::string_view rest = text;
  for (uint32_t& side : dimensions.sides) {
    const size_t end = rest.find_first_of("xX");
    side = number_in<uint32_t>(rest.substr(0, end)).value_or(0);
    if (side == 0) break;
    if (end == rest.npos) return dimensions;
    rest.remove_prefix(end + 1);
  }
  throw UsageError(fmt::format("expected N, NxM or NxMxK, each from 1, found \"{}\"", text));
}

Overrides parse_overrides(std::string_view text) {
  Overrides overrides;
  for (const std::string& item : split(text, ',')) {
    if (item.empty()) continue;
    const std::vector<std::string> sides = split(item, '=');
    require(sides.size() == 2, "expected NAME=VALUE, found \"{}\"", item);
    if (sides[0] == "block") {
      overrides.block = parse_dimensions(sides[1]);
      continue;
    }
    const std::optional<double> value = number_in<double>(sides[1]);
    require(value.has_value(), "{}: expected a number, found \"{}\"", sides[0], sides[1]);
    overrides.values.emplace_back(sides[0], value.value_or(0));
  }
  return overrides;
}

TaskSetup setup_with(const TaskDefinition& task, const Overrides& overrides) {
  TaskSetup setup{.block = overrides.block ? *overrides.block : parse_dimensions(task.block)};
  std::vector<std::string> names;
  for (const TaskField& field : task.fields) {
    if (!field.is_buffer()) setup.values[names.emplace_back(field.name)] = field.value;
  }
  for (const auto& [name, value] : overrides.values) {
    require(setup.values.contains(name), "the {} task has no parameter \"{}\"; it has {}", task.name, name,
            fmt::join(names, ", "));
    check_value(*task.field(name), setup.values[name] = value);
  }
  require(std::ranges::max(setup.block.sides) <= emu::kMaxBlockThreads &&
              setup.block.count() <= emu::kMaxBlockThreads,
          "a block has at most {} threads, and {} has more", emu::kMaxBlockThreads, to_text(setup.block));
  return setup;
}

std::string to_text(const TaskDefinition& task, const TaskValues& values) {
  std::string text;
  for (const TaskField& field : task.fields) {
    const auto found = values.find(field.name);
    if (found != values.end() && !field.follows_the_scene() && found->second != field.value)
      text += fmt::format("{}{}={}", text.empty() ? "" : ",", field.name, found->second);
  }
  return text;
}

std::string to_text(const TaskSetup& setup) {
  std::string text;
  for (const auto& [name, value] : setup.values) text += fmt::format("{}={}, ", name, value);
  return text + "block=" + to_text(setup.block);
}

uint64_t count_of(const TaskDefinition& task, const TaskSetup& setup, std::string_view product) {
  double count = 1;
  for (const std::string& factor : split(product, '*')) {
    if (const auto named = setup.values.find(factor); named != setup.values.end()) {
      count *= named->second;
    } else if (factor == "block") {
      count *= static_cast<double>(setup.block.count());
    } else if (factor == "blocks") {
      count *= static_cast<double>(grid_of(task, setup, task.entries.at(0)).count());
    } else {
      const std::optional<uint32_t> number = number_in<uint32_t>(factor);
      require(number.has_value(), "expected a product of numbers, parameters, block and blocks, found \"{}\"",
              product);
      count *= number.value_or(0);
    }
  }
  require(count >= 1 && count <= kLargestCount && count == std::floor(count),
          "{} comes to {}, and must be a whole number from 1 to 2^28", product, count);
  return static_cast<uint64_t>(count);
}

emu::Dimensions grid_of(const TaskDefinition& task, const TaskSetup& setup, const EntryPoint& entry) {
  emu::Dimensions grid;
  const emu::Dimensions block = setup.block_of(entry);
  double blocks = 1;
  for (size_t axis = 0; axis < entry.threads.size(); ++axis) {
    blocks *= grid.sides.at(axis) = static_cast<uint32_t>(
        blocks_for(count_of(task, setup, entry.threads[axis]), size_t{block.sides.at(axis)}));
  }
  require(blocks <= kLargestCount, "{} would have more than 2^28 blocks", entry.name);
  return grid;
}

void check_size(const TaskDefinition& task, const TaskSetup& setup, uint64_t most_threads) {
  uint64_t bytes = 0;
  for (const TaskField& field : task.fields)
    bytes += field.is_buffer() ? count_of(task, setup, field.count) * field.element().bytes() : 0;
  require(bytes <= emu::kMaxTaskBytes, "with {}, the buffers are past the limit of {} MiB", to_text(setup),
          emu::kMaxTaskBytes >> 20);
  for (const EntryPoint& entry : task.entries) {
    require(grid_of(task, setup, entry).count() * setup.block.count() <= most_threads,
            "with {}, {} is past the limit of {} threads", to_text(setup), entry.name, most_threads);
  }
}

void validate(const TaskDefinition& task) {
  require_a_name(task.struct_name, "the struct");
  for (const TaskField& field : task.fields) check_field(task, field);
  require(std::ranges::any_of(task.fields, [](const TaskField& field) { return !field.right.empty(); }),
          "no buffer has a \"right\" value, so there is nothing to check");
  require(!task.entries.empty() && !task.entries[0].is_optional,
          "expected \"launches\", of which the first is not optional");
  for (const EntryPoint& entry : task.entries) {
    require_a_name(entry.name, "an entry point");
    require(!entry.threads.empty() && entry.threads.size() <= 3, "{}: expected 1 to 3 counts of \"threads\"",
            entry.name);
  }
  for (const std::string& count : task.entries[0].threads)
    require(std::ranges::count(split(count, '*'), "blocks") == 0, "the first launch is what decides blocks");
  const emu::Dimensions size = parse_dimensions(task.size);
  require(size.sides[0] <= kLargestSide && size.sides[1] <= kLargestSide && size.sides[2] == 1,
          "size: expected WxH, each at most {}", kLargestSide);
  require(!task.picture.empty(), "expected a \"picture\"");
  require(task.axes.empty() || task.axes.size() == 2, "expected two \"axes\", one across and one up");
  if (const TaskField* shown = task.field(task.picture)) {
    require(shown->is_buffer() && shown->element().type == emu::kU8 &&
                split(shown->count, '*') == std::vector<std::string>{"width", "height"},
            "a buffer that is the picture holds width * height of unsigned char, uchar3 or uchar4");
  }
  require(!task.checks.empty(), "expected \"checks\", a list of one input or more");
  for (const std::string& check : task.checks)
    check_size(task, parse_setup(task, check), emu::kMaxSearchedThreads);
  check_size(task, parse_setup(task, ""), emu::kMaxSearchedThreads);
  check_size(task, parse_setup(task, task.timed), UINT64_MAX);
}

}  // namespace pixelrace
