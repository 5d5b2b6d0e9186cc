#include "app/scene/setting_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"
#include "cuda/base/text.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

bool is_size(const Setting& setting) {
  return setting.form != nullptr && setting.form == std::string_view("WxH");
}

[[noreturn]] void refuse(const Setting& setting, std::string_view text) {
  throw UsageError(fmt::format("expected {}, found \"{}\"", form_of(setting), text));
}

void parse_colour(const Setting& setting, std::string_view text, uint32_t& colour) {
  const std::optional<Rgb> value = text == "auto"          ? kAutomaticColour
                                   : text == "transparent" ? kTransparent
                                                           : hex_colour(text);
  if (!value) refuse(setting, text);
  colour = *value;
}

bool takes_count(const Setting::Numbers* numbers, size_t count) {
  if (numbers == nullptr) return count == 1;
  return count == numbers->count || std::ranges::count(numbers->counts, count) > 0;
}

void parse_numeric(const Setting& setting, std::string_view text) {
  std::string list(text);
  if (setting.form != nullptr && setting.form == std::string_view("1:N") && list.starts_with("1:")) {
    list.erase(0, 2);
    std::erase(list, ',');
  }
  if (is_size(setting))
    std::replace_if(
        list.begin(), list.end(), [](char c) { return c == 'x' || c == 'X'; }, ',');
  const auto values = parse_numbers(list);
  const auto* numbers = std::get_if<Setting::Numbers>(&setting.field);
  if (!values || !takes_count(numbers, values->size())) refuse(setting, text);
  assign_numbers(setting, *values);
}

std::vector<std::string> items_in(std::string_view lines) {
  std::vector<std::string> items;
  std::istringstream stream{std::string(lines)};
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty()) items.push_back(line);
  }
  return items;
}

}  // namespace

std::span<const double> values_of(const Setting::Numbers& numbers) {
  const std::span<const double> all(numbers.values, numbers.count);
  for (const size_t count : numbers.counts) {
    if (std::ranges::all_of(all.subspan(count), [](double value) { return value == 0; }))
      return all.first(count);
  }
  return all;
}

void assign_numbers(const Setting& setting, std::span<const double> values) {
  const auto* numbers = std::get_if<Setting::Numbers>(&setting.field);
  const size_t count = numbers != nullptr ? numbers->count : 1;
  if (!takes_count(numbers, values.size())) {
    throw UsageError(
        fmt::format("expected {} number{}, found {}", count, count == 1 ? "" : "s", values.size()));
  }
  check_numbers(setting, values);
  if (numbers == nullptr) {
    *std::get<int64_t*>(setting.field) = static_cast<int64_t>(values[0]);
    return;
  }
  std::fill(std::ranges::copy(values, numbers->values).out, numbers->values + count, 0);
  if (numbers->given != nullptr) *numbers->given = true;
}

void parse_setting(const Setting& setting, std::string_view text) {
  std::visit(
      Overloaded{[&](bool* value) {
                   if (text != "on" && text != "off" && text != "true" && text != "false")
                     refuse(setting, text);
                   *value = text == "on" || text == "true";
                 },
                 [&](int64_t* /*value*/) { parse_numeric(setting, text); },
                 [&](std::string* value) { *value = text; }, [&](ParsedText* value) { value->assign(text); },
                 [&](const Setting::Numbers& numbers) {
                   if (numbers.given == nullptr || text != "auto") return parse_numeric(setting, text);
                   *numbers.given = false;
                 },
                 [&](const Setting::Choice& choice) {
                   const auto found = std::find(choice.names.begin(), choice.names.end(), text);
                   if (found == choice.names.end()) refuse(setting, text);
                   *choice.index = static_cast<uint8_t>(found - choice.names.begin());
                 },
                 [&](const Setting::Colour& colour) { parse_colour(setting, text, *colour.value); },
                 [&](const Setting::List& list) { list.assign(list.items, items_in(text)); }},
      setting.field);
}

std::string format_setting(const Setting& setting) {
  return std::visit(
      Overloaded{[](const bool* value) -> std::string { return *value ? "on" : "off"; },
                 [](const int64_t* value) { return std::to_string(*value); },
                 [](const std::string* value) { return *value; },
                 [](const ParsedText* value) { return value->text(); },
                 [&](const Setting::Numbers& numbers) -> std::string {
                   if (numbers.given != nullptr && !*numbers.given) return "auto";
                   return fmt::format("{}", fmt::join(values_of(numbers), is_size(setting) ? "x" : ","));
                 },
                 [](const Setting::Choice& choice) -> std::string { return choice.names[*choice.index]; },
                 [](const Setting::Colour& colour) -> std::string {
                   if (*colour.value == kAutomaticColour) return "auto";
                   return *colour.value == kTransparent ? "transparent"
                                                        : fmt::format("{:06x}", *colour.value);
                 },
                 [](const Setting::List& list) {
                   return fmt::format("{}", fmt::join(list.texts(list.items), "\n"));
                 }},
      setting.field);
}

std::string form_of(const Setting& setting) {
  if (setting.form != nullptr) return setting.form;
  if (const auto* choice = std::get_if<Setting::Choice>(&setting.field))
    return fmt::format("{}", fmt::join(choice->names, "|"));
  return std::holds_alternative<bool*>(setting.field) ? "on|off" : "NUMBER";
}

bool same_value(const Setting& a, const Setting& b) {
  return std::visit(
      Overloaded{[&](auto* value) { return *value == *std::get<decltype(value)>(b.field); },
                 [&](const Setting::Numbers& numbers) {
                   const auto& other = std::get<Setting::Numbers>(b.field);
                   if (numbers.given != nullptr && !(*numbers.given && *other.given))
                     return *numbers.given == *other.given;
                   return std::equal(numbers.values, numbers.values + numbers.count, other.values);
                 },
                 [&](const Setting::Choice& choice) {
                   return *choice.index == *std::get<Setting::Choice>(b.field).index;
                 },
                 [&](const Setting::Colour& colour) {
                   return *colour.value == *std::get<Setting::Colour>(b.field).value;
                 },
                 [&](const Setting::List& /*list*/) { return format_setting(a) == format_setting(b); }},
      a.field);
}

void copy_value(const Setting& from, const Setting& to) { parse_setting(to, format_setting(from)); }

const Setting* find_setting(const SettingList& settings, std::string_view key) {
  const auto found =
      std::find_if(settings.begin(), settings.end(), [key](const Setting& s) { return s.key == key; });
  return found == settings.end() ? nullptr : &*found;
}

std::string nearest_name(std::string_view wrong, const std::vector<std::string>& names) {
  wrong = wrong.substr(0, 64);
  return *std::min_element(names.begin(), names.end(), [wrong](const std::string& a, const std::string& b) {
    return edit_distance(wrong, a) < edit_distance(wrong, b);
  });
}

}  // namespace pixelrace
