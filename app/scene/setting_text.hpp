// Settings as they are typed.
#pragma once

#include <optional>
#include <string_view>

#include "cuda/base/setting.hpp"

namespace pixelrace {

/// Throws UsageError, saying what was expected and found but not naming the setting, and changes nothing.
void parse_setting(const Setting& setting, std::string_view text);
void assign_numbers(const Setting& setting, std::span<const double> values);

/// Reads back as the very same value. A list has an item on each line.
std::string format_setting(const Setting& setting);
/// What to type, such as "X,Y" or "exact|smooth|slope".
std::string form_of(const Setting& setting);

/// Both must be the same setting, of any two scenes.
bool same_value(const Setting& a, const Setting& b);
void copy_value(const Setting& from, const Setting& to);

const Setting* find_setting(const SettingList& settings, std::string_view key);

/// The name that takes the fewest edits to reach.
std::string nearest_name(std::string_view wrong, const std::vector<std::string>& names);

/// Leaves off the zeros at the end that need not be given.
std::span<const double> values_of(const Setting::Numbers& numbers);

}  // namespace pixelrace
