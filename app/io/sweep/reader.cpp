// KITTI and nuScenes sweeps: floats side by side, with no header. Many other files end in .bin too.
#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <map>
#include <vector>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/records/binary.hpp"
#include "app/io/records/format.hpp"
#include "app/io/records/scalar.hpp"
#include "app/io/text/columns.hpp"

namespace pixelrace {
namespace {

/// A file with no header shows what it holds only in its values. They are taken from several places, since a
/// sweep may begin with nothing but missing returns.
class ValueSample {
 public:
  /// Reads the file as floats or as doubles.
  ValueSample(const InputFile& file, Scalar type) : type_(type), file_bytes_(file.size()) {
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

  Scalar type() const { return type_; }

  /// How many values a point has, going by how their signs and sizes repeat. It is `expected` unless the file
  /// clearly says otherwise.
  size_t period(size_t expected) const {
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

  /// Whether, with this period, the columns clearly differ from one another.
  bool has_distinct_columns(size_t period) const {
    return bits_to_spell(1) - bits_to_spell(period) > clear_margin();
  }

  /// Whether nearly all of a column's values are of a size that a measurement can have. The bytes of another
  /// type give sizes at random.
  bool is_plausible(size_t column, size_t period) const {
    size_t all = 0, odd = 0;
    for (const Value& value : values_) {
      if (value.index % period != column || !std::isfinite(value.number)) continue;
      // Rounding leaves sines and cosines near 1e-17 where they should be 0, and FLT_MAX stands for no
      // return.
      const double magnitude = std::abs(value.number);
      ++all;
      odd += (magnitude > 0 && magnitude < 1e-24) || (magnitude > 1e12 && magnitude != FLT_MAX);
    }
    return 20 * odd <= all;
  }

  /// Whether all of a column's values are in this range.
  bool is_within(size_t column, size_t period, double low, double high) const {
    return std::ranges::none_of(values_, [&](const Value& value) {
      return value.index % period == column && (value.number < low || value.number > high);
    });
  }

  /// Whether a column's values rise through the file, and never fall.
  bool rises(size_t column, size_t period) const {
    constexpr size_t kEnoughValues = 16;
    std::vector<double> numbers;
    for (const Value& value : values_) {
      if (value.index % period == column) numbers.push_back(value.number);
    }
    return numbers.size() >= kEnoughValues && numbers.front() < numbers.back() &&
           std::ranges::is_sorted(numbers);
  }

  size_t size() const { return values_.size(); }

 private:
  struct Value {
    uint64_t index;
    double number;
    /// Its sign, its power of two, and whether it is whole.
    uint8_t kind;
  };

  /// The bits that it takes to spell out the kinds, learning each column's as it goes. The true period takes
  /// the fewest: a wrong one mixes columns, and a multiple has more to learn.
  double bits_to_spell(size_t period) const {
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

  double clear_margin() const { return 20 + 0.02 * static_cast<double>(size()); }

  /// Whether most points, read with this period, lie in about the same compass direction as the one before.
  bool sweeps_round(size_t period) const {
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

  Scalar type_;
  uint64_t file_bytes_;
  std::vector<Value> values_;
};

/// Whether every fifth float is a laser's number while the coordinates are not whole.
bool looks_like_five_floats(const InputFile& file) {
  constexpr size_t kStride = 5 * sizeof(float);
  const std::string start = file.read_up_to(0, 100 * kStride);
  bool has_fractions = false;
  for (size_t at = 0; at + kStride <= start.size(); at += kStride) {
    const auto x = load<float>(&start[at]);
    const auto ring = load<float>(&start[at + 4 * sizeof(float)]);
    if (!(ring >= 0 && ring < 256 && ring == std::floor(ring))) return false;
    has_fractions |= x != std::floor(x);
  }
  return has_fractions && file.size() % kStride == 0;
}

std::vector<std::string> names_of_values(size_t count, bool has_ring) {
  std::vector<std::string> names = {"x", "y", "z", "intensity"};
  if (has_ring) names.emplace_back("ring");
  while (names.size() < count) names.push_back(fmt::format("column_{}", names.size() + 1));
  names.resize(count);
  return names;
}

/// A name that has no type gets `usual`.
Reading read_values_named(const InputFile& file, const std::vector<std::string>& typed_names, Scalar usual,
                          const char* format = nullptr) {
  const std::vector<std::string> names = without_types(typed_names);
  std::vector<Field> fields;
  size_t stride = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    fields.push_back({names[i], type_in_column_name(typed_names[i]).value_or(usual), stride});
    stride += size_of(fields.back().type);
  }
  if (format == nullptr) format = usual == Scalar::kF32 ? "Raw floats" : "Raw doubles";
  Reading reading =
      read_binary_records(file, layout_by_names(fields, stride), 0, blocks_for(file.size(), stride));
  reading.describe_with([format](Summary& cloud) {
    cloud.format = format;
    cloud.up = kZUp;
  });
  return reading;
}

/// COLMAP's files begin with a count of 64 bits, which as a float would be a denormal x.
void refuse_colmap(const InputFile& file) {
  constexpr std::array kNames = {"images.bin", "cameras.bin", "frames.bin", "rigs.bin"};
  constexpr uint64_t kSmallestRecord = 12;
  if (file.size() < sizeof(uint64_t)) return;
  const auto count = load<uint64_t>(file.read_up_to(0, sizeof(uint64_t)).data());
  const bool has_its_name = std::ranges::count(kNames, lower_case(file.path().filename().string())) > 0;
  if (count > file.size() / kSmallestRecord || (count == 0 && !has_its_name)) return;
  file.fail("expected a KITTI sweep, found {}. Open the model's folder, or its points3D.bin under that name",
            has_its_name ? "a part of a COLMAP model" : "a file that begins with a count, as COLMAP's do");
}

bool has_plausible_positions(const ValueSample& sample, size_t period) {
  return sample.is_plausible(0, period) && sample.is_plausible(1, period) && sample.is_plausible(2, period);
}

/// Half of a double is noise as a float, or else zero.
bool holds_doubles(const ValueSample& floats, const ValueSample& doubles) {
  if (doubles.size() < 3 || !doubles.is_plausible(0, 1)) return false;
  if (floats.is_within(0, 2, 0, 0)) return !floats.is_within(1, 2, 0, 0);
  return !has_plausible_positions(floats, floats.period(4));
}

/// Gives the number of values in a point. Fails unless the file leaves no doubt of it.
size_t count_values(const InputFile& file, const ValueSample& sample, size_t usual) {
  const size_t found = sample.period(usual), each = size_of(sample.type());
  const auto refuse = [&](const std::string& why, size_t likeliest, size_t other) {
    file.fail("{}. Give {} if a point has {} {}, or {} if it has {}", why,
              columns_flag(names_of_values(likeliest, likeliest == 5)), likeliest,
              sample.type() == Scalar::kF32 ? "floats" : "doubles",
              columns_flag(names_of_values(other, other == 5)), other);
  };
  // One odd column may be a packed colour. Several are floats that a smaller value has put out of step.
  size_t odd_columns = 0;
  for (size_t column = 0; column < found; ++column) odd_columns += sample.is_plausible(column, found) ? 0 : 1;
  if (odd_columns > 1 || !has_plausible_positions(sample, found)) {
    file.fail(
        "expected floats or doubles, found other bytes. If it holds points, name each value of a point "
        "and its type, such as with --columns x:float64,y:float64,z:float64,intensity:uint16");
  }
  // A multiple of the usual number could still be lasers that take turns.
  if (found != usual && found % usual == 0)
    refuse(fmt::format("its values repeat every {}", found), found, usual);
  if (found != usual || sample.has_distinct_columns(usual)) return found;

  const auto fits = [&](size_t count) { return file.size() % (count * each) == 0; };
  if (usual == 4 && each == sizeof(float) && looks_like_five_floats(file))
    refuse("every fifth value looks like a laser's number", 5, usual);
  constexpr size_t kEnoughValues = 48;
  const bool has_intensities = sample.is_within(3, usual, 0, sample.size() < kEnoughValues ? INFINITY : 1);
  if (fits(usual) && has_intensities) return usual;
  for (const size_t other : {3, 4, 5, 6, 7}) {
    if (other != usual && fits(other)) refuse("its values do not show where one point ends", other, usual);
  }
  return usual;
}

Reading read_lidar_sweep(const InputFile& file, const ReadOptions& options, Progress& /*progress*/) {
  if (file.read_up_to(0, 3) == "CCB") {
    file.fail("expected a KITTI sweep, found a CloudCompare project; export it as PLY or LAS");
  }
  if (options.columns.empty()) refuse_colmap(file);
  const ValueSample floats(file, Scalar::kF32), doubles(file, Scalar::kF64);
  const ValueSample& sample = holds_doubles(floats, doubles) ? doubles : floats;
  if (!options.columns.empty()) {
    const bool has_types = without_types(options.columns) != options.columns;
    return read_values_named(file, options.columns, has_types ? Scalar::kF32 : sample.type());
  }
  const bool nuscenes = lower_extension(file.path().stem()) == ".pcd";
  const size_t usual = nuscenes ? 5 : 4, found = count_values(file, sample, usual);
  const std::vector<std::string> names =
      names_of_values(found, found == 5 && (nuscenes || looks_like_five_floats(file)));
  // Points that are sorted by x rise too, but have an intensity in their fourth place.
  if (found > 3 && sample.rises(0, found) && sample.is_within(0, found, 0, INFINITY) &&
      !sample.is_within(3, found, 0, INFINITY)) {
    std::vector<std::string> after_a_time = names_of_values(found - 1, false);
    after_a_time.insert(after_a_time.begin(), "time");
    file.fail(
        "the first value of a point only rises, so it may be a time or a number rather than x. Give {} if "
        "so, or {} if it is x",
        columns_flag(after_a_time), columns_flag(names));
  }
  if (found != usual || sample.type() != Scalar::kF32) return read_values_named(file, names, sample.type());
  return read_values_named(file, names, Scalar::kF32, nuscenes ? "nuScenes sweep" : "KITTI sweep");
}

}  // namespace

extern const Format kSweepFormat{.name = "a KITTI or nuScenes .bin",
                                 .endings = {".bin"},
                                 .read = read_lidar_sweep,
                                 .begins_with_anything = true};

}  // namespace pixelrace
