// A setting is described once. Its slider, flag, help text and saved form all come from that description.
#pragma once

#include <array>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "cuda/base/basics.hpp"

namespace pixelrace {

/// Numbers that the program chooses until the user gives them.
template <size_t N>
struct Auto {
  std::array<double, N> values{};
  bool given = false;

  static Auto of(const std::array<double, N>& numbers) { return {numbers, true}; }
  double operator[](size_t index) const { return values[index]; }
  double value_or(size_t index, double fallback) const { return given ? values[index] : fallback; }
  bool operator==(const Auto& other) const {
    return given == other.given && (!given || values == other.values);
  }
};

struct Range {
  double min = 0, max = 0;

  bool operator==(const Range&) const = default;
};

using Names = std::span<const char* const>;

/// A text that is parsed once, when it is set. It is kept as it was typed, for the window and for stored
/// scenes.
class ParsedText {
 public:
  virtual ~ParsedText() = default;
  virtual void assign(std::string_view text) = 0;

  const std::string& text() const { return text_; }
  bool is_given() const { return !text_.empty(); }
  bool operator==(const ParsedText& other) const { return text_ == other.text_; }

 protected:
  std::string text_;
};

/// Refers to the fields of one particular Scene.
struct Setting {
  struct Numbers {
    double* values;
    size_t count;
    bool* given;  // null where there is no automatic value
    /// Where fewer numbers will do, these are the counts in rising order. The rest are then 0.
    std::span<const size_t> counts{};
  };
  struct Choice {
    uint8_t* index;
    Names names;
  };
  /// RRGGBB, kTransparent or kAutomaticColour.
  struct Colour {
    uint32_t* value;
  };
  /// Any number of items, each typed after a flag of its own.
  struct List {
    void* items;
    std::vector<std::string> (*texts)(const void* items);
    void (*assign)(void* items, const std::vector<std::string>& texts);
  };
  using Field = std::variant<bool*, int64_t*, std::string*, ParsedText*, Numbers, Choice, Colour, List>;

  const char* key;
  const char* label;
  Field field;
  const char* help;
  Range range{};
  /// The part of the range that a slider covers; all of it if left out.
  Range slider{};
  /// How the value is typed, such as "X,Y".
  const char* form = nullptr;
  bool whole = false;
  /// The heading that it is listed under.
  const char* group = "";
};

using SettingList = std::vector<Setting>;

constexpr uint32_t kTransparent = 0xFF000000U, kAutomaticColour = 0xFE000000U;

inline Setting::Numbers number(double& value) { return {&value, 1, nullptr}; }

template <size_t N>
Setting::Numbers numbers(Auto<N>& value) {
  return {value.values.data(), N, &value.given};
}

template <class Item>
Setting::List list_of(std::vector<Item>& list) {
  return {&list,
          [](const void* items) {
            std::vector<std::string> texts;
            for (const Item& item : *static_cast<const std::vector<Item>*>(items))
              texts.push_back(item.text());
            return texts;
          },
          [](void* items, const std::vector<std::string>& texts) {
            std::vector<Item> parsed;
            parsed.reserve(texts.size());
            for (const std::string& text : texts) parsed.push_back(Item::parse(text));
            *static_cast<std::vector<Item>*>(items) = std::move(parsed);
          }};
}

template <class Enum>
Setting::Choice choice(Enum& value, Names names) {
  static_assert(std::is_same_v<std::underlying_type_t<Enum>, uint8_t>);
  return {reinterpret_cast<uint8_t*>(&value), names};
}

}  // namespace pixelrace
