#include "app/io/sweep/period.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <map>

namespace pixelrace {

ValueSample::ValueSample(const InputFile& file, Scalar type) : type_(type), file_bytes_(file.size()) {
  constexpr uint64_t kPlaces = 8, kValuesAtAPlace = 1024;
  const size_t each = size_of(type);
  const uint64_t count = file.size() / each;
  for (uint64_t first = 0; first < count; first += std::max(kValuesAtAPlace, count / kPlaces + 1)) {
    const std::string bytes = file.read_up_to(first * each, kValuesAtAPlace * each);
    for (size_t i = 0; i < bytes.size() / each; ++i) {
      const double number = load_as_double(type, &bytes[i * each]);
      const int power = std::clamp(std::ilogb(number), -10, 21) + 10;
      values_.push_back(
          {first + i, number,
           static_cast<uint8_t>(power << 2 | (number < 0) << 1 | (number == std::floor(number)))});
    }
  }
}

/// The bits that it takes to spell out the kinds, learning each column's as it goes. The true period takes
/// the fewest: a wrong one mixes columns, and a multiple has more to learn.
double ValueSample::bits_to_spell(size_t period) const {
  constexpr size_t kKinds = 128;
  constexpr double kPrior = 0.05;
  std::vector<std::array<uint16_t, kKinds>> seen(period);
  std::vector<uint16_t> totals(period);
  double chance = 1, bits = 0;
  for (const auto& [index, number, kind] : values_) {
    const size_t column = index % period;
    chance *= (seen[column][kind]++ + kPrior) / (totals[column]++ + kKinds * kPrior);
    if (chance < 1e-200) {
      bits -= std::log2(chance);
      chance = 1;
    }
  }
  return bits - std::log2(chance);
}

/// Whether most points, read with this period, lie in about the same compass direction as the one before.
bool ValueSample::sweeps_round(size_t period) const {
  size_t pairs = 0, alike = 0;
  for (size_t i = 0; i + period + 1 < size(); ++i) {
    if (values_[i].index % period != 0 || values_[i + period + 1].index != values_[i].index + period + 1)
      continue;
    const double x = values_[i].number, y = values_[i + 1].number;
    const double next_x = values_[i + period].number, next_y = values_[i + period + 1].number;
    const double along = x * next_x + y * next_y, across = x * next_y - y * next_x;
    pairs += std::abs(along) > 0;
    alike += std::abs(across) < 0.2 * along;
  }
  return 4 * alike > 3 * pairs;
}

size_t ValueSample::period(size_t expected) const {
  constexpr size_t kMostIfCutShort = 16, kMost = 64;
  std::map<size_t, double> bits;
  for (size_t period = 3; period <= kMost; ++period) {
    if (period <= kMostIfCutShort || file_bytes_ % (period * size_of(type_)) == 0)
      bits[period] = bits_to_spell(period);
  }
  size_t best = std::ranges::min_element(bits, {}, [](const auto& entry) { return entry.second; })->first;
  // Lasers that fire in turn make a multiple of the true period better.
  const auto values = static_cast<double>(size());
  for (const auto& [period, taken] : bits) {
    if (period >= best || best % period != 0) continue;
    if (taken - bits[best] < (period == expected ? 0.3 : 0.15) * values || sweeps_round(period))
      best = period;
  }
  // Where all columns are alike, the shortest period wins only by having the least to learn.
  return bits[expected] - bits[best] > clear_margin() && has_distinct_columns(best) ? best : expected;
}

bool ValueSample::has_distinct_columns(size_t period) const {
  return bits_to_spell(1) - bits_to_spell(period) > clear_margin();
}

bool ValueSample::is_plausible(size_t column, size_t period) const {
  size_t all = 0, odd = 0;
  for (const Value& value : values_) {
    if (value.index % period != column || !std::isfinite(value.number)) continue;
    // Rounding leaves sines and cosines near 1e-17 where they should be 0, and FLT_MAX stands for no return.
    const double magnitude = std::abs(value.number);
    ++all;
    odd += (magnitude > 0 && magnitude < 1e-24) || (magnitude > 1e12 && magnitude != FLT_MAX);
  }
  return 20 * odd <= all;
}

bool ValueSample::rises(size_t column, size_t period) const {
  constexpr size_t kEnoughValues = 16;
  std::vector<double> numbers;
  for (const Value& value : values_) {
    if (value.index % period == column) numbers.push_back(value.number);
  }
  return numbers.size() >= kEnoughValues && numbers.front() < numbers.back() &&
         std::ranges::is_sorted(numbers);
}

bool ValueSample::is_within(size_t column, size_t period, double low, double high) const {
  return std::ranges::none_of(values_, [&](const Value& value) {
    return value.index % period == column && (value.number < low || value.number > high);
  });
}

}  // namespace pixelrace
