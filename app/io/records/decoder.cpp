#include "app/io/records/decoder.hpp"

#include <algorithm>
#include <cfloat>

#include "app/io/records/placement.hpp"

namespace pixelrace {
namespace {

bool is_placeable(double coordinate) { return std::abs(coordinate) <= FLT_MAX; }

/// Calls `use` with a function of (record, 0..2) that reads one of three fields, quickly if they are alike.
template <class... Usual, class Use>
auto with_reader(const std::array<Field, 3>& fields, Use&& use) {
  const std::array offsets = {fields[0].offset, fields[1].offset, fields[2].offset};
  const std::array types = {fields[0].type, fields[1].type, fields[2].type};
  const auto read_any = [=](const char* record, int i) {
    return load_as_double(types[i], record + offsets[i]);
  };
  if (types[0] != types[1] || types[0] != types[2]) return use(read_any);
  return with_type(types[0], [&]<class T>(T) {
    if constexpr ((std::is_same_v<T, Usual> || ...)) {
      return use([=](const char* record, int i) { return load<T>(record + offsets[i]); });
    } else {
      return use(read_any);
    }
  });
}

template <class Read>
Bounds decode_finite_positions(Read read, Records& all, Point* points, Float3* high_words) {
  const Records records = all;
  Bounds bounds;
  size_t kept = 0;
  for (size_t i = 0; i < records.count; ++i) {
    const glm::dvec3 position(read(records[i], 0), read(records[i], 1), read(records[i], 2));
    if (!is_placeable(position.x) || !is_placeable(position.y) || !is_placeable(position.z)) continue;
    for (int axis = 0; axis < 3; ++axis) {
      bounds.min[axis] = lesser(position[axis], bounds.min[axis]);
      bounds.max[axis] = greater(position[axis], bounds.max[axis]);
    }
    if (high_words != nullptr) {
      stash(position, points[kept], high_words[kept]);
    } else {
      points[kept] = {float(position.x), float(position.y), float(position.z), 0};
    }
    if (kept != i) std::memcpy(records[kept], records[i], records.stride);
    ++kept;
  }
  all.count = kept;
  return bounds;
}

/// A grid's three integers lie side by side.
glm::ivec3 load_steps(const char* at) {
  return {load<int32_t>(at), load<int32_t>(at + 4), load<int32_t>(at + 8)};
}

template <class Read, class ToByte>
void store_channels(Read read, Records records, Point* points, ToByte to_byte) {
  for (size_t i = 0; i < records.count; ++i) {
    const char* record = records[i];
    points[i].colour = make_rgb(to_byte(read(record, 0)), to_byte(read(record, 1)), to_byte(read(record, 2)));
  }
}

uint32_t nearest_byte(double value) { return static_cast<uint32_t>(clamped(value + 0.5, 0.0, 255.0)); }

template <class Read>
ColourRange decode_channels(Read read, bool may_be_unit, Records records, Point* points) {
  using Value = decltype(read(nullptr, 0));
  // Processed colours can overshoot 1 a little.
  constexpr double kUnitLimit = 1.5;
  Value brightest = 0;
  for (size_t i = 0; i < records.count && brightest < 256.0; ++i) {
    for (int channel = 0; channel < 3; ++channel) brightest = greater(read(records[i], channel), brightest);
  }
  const ColourRange range = brightest >= 256.0                       ? ColourRange::kWord
                            : may_be_unit && brightest <= kUnitLimit ? ColourRange::kUnit
                                                                     : ColourRange::kByte;
  if constexpr (std::is_integral_v<Value>) {
    const int shift = range == ColourRange::kWord ? 8 : 0;
    store_channels(read, records, points, [shift](uint32_t value) { return value >> shift; });
  } else if (range == ColourRange::kWord) {
    store_channels(read, records, points, [](double value) { return nearest_byte(value / 256 - 0.5); });
  } else {
    const double scale = range == ColourRange::kUnit ? 255 : 1;
    store_channels(read, records, points, [scale](double value) { return nearest_byte(value * scale); });
  }
  return range;
}

/// A text column holds either the colour's number or the float that has its bits.
Rgb unpack_double(double value) {
  if (value == std::floor(value) && value >= INT32_MIN && value <= UINT32_MAX)
    return static_cast<int64_t>(value);
  return is_placeable(value) ? bits_of(static_cast<float>(value)) : 0;
}

void decode_packed(const Field& field, Records records, Point* points) {
  for (size_t i = 0; i < records.count; ++i) {
    const char* at = records[i] + field.offset;
    points[i].colour =
        (field.type == Scalar::kF64 ? unpack_double(load<double>(at)) : load<Rgb>(at)) & 0xFFFFFF;
  }
}

bool is_converted(const Field& field) { return field.scale != 1 || field.bias != 0 || field.no_data; }

}  // namespace

bool has_float_positions(const RecordLayout& layout) {
  return std::ranges::all_of(layout.position, [](const Field& axis) {
    return axis.type == Scalar::kF32 || size_of(axis.type) <= 2;
  });
}

Bounds decode_positions(const RecordLayout& layout, Records& records, Point* points, Float3* high_words) {
  return with_reader<float, double>(
      layout.position, [&](auto read) { return decode_finite_positions(read, records, points, high_words); });
}

Bounds decode_steps(const RecordLayout& layout, const Grid& grid, Records records, Point* points) {
  const size_t offset = layout.position[0].offset;
  // A point is worked on as one vector. Its fourth lane comes from the record's next field, times zero.
  using Ints = int32_t __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));
  using Doubles = double __attribute__((vector_size(32)));
  const glm::dvec3 sign = glm::sign(grid.scale);
  const Doubles signs = {sign.x, sign.y, sign.z, 0};
  const Doubles centre = {double(grid.centre.x), double(grid.centre.y), double(grid.centre.z), 0};
  Ints min = Ints{} + INT32_MAX;
  Ints max = Ints{} + INT32_MIN;
  for (size_t i = 0; i < records.count; ++i) {
    const auto steps = load<Ints>(records[i] + offset);
    min = steps < min ? steps : min;
    max = steps > max ? steps : max;
    const Doubles local = (__builtin_convertvector(steps, Doubles) - centre) * signs;
    points[i] = std::bit_cast<Point>(__builtin_convertvector(local, Floats));
  }
  return {{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
}

void decode_step_remainders(const RecordLayout& layout, const Grid& grid, Records records,
                            Float3* remainders) {
  const glm::dvec3 sign = glm::sign(grid.scale);
  for (size_t i = 0; i < records.count; ++i) {
    const glm::dvec3 steps = load_steps(records[i] + layout.position[0].offset);
    remainders[i] = lost_in_narrowing((steps - glm::dvec3(grid.centre)) * sign);
  }
}

ColourRange decode_colours(const RecordLayout& layout, Records records, Point* points) {
  switch (layout.colour_coding) {
    case ColourCoding::kChannels:
      return with_reader<uint8_t, uint16_t, float, double>(layout.colour, [&](auto read) {
        return decode_channels(read, is_floating(layout.colour[0].type), records, points);
      });
    case ColourCoding::kHarmonic:
      with_reader<float>(layout.colour, [&](auto read) {
        store_channels(read, records, points,
                       [](double weight) { return nearest_byte((0.5 + kFirstHarmonic * weight) * 255); });
      });
      break;
    case ColourCoding::kPacked:
      decode_packed(layout.colour[0], records, points);
      break;
    case ColourCoding::kNone:
      for (size_t i = 0; i < records.count; ++i) points[i].colour = 0xFFFFFF;
      break;
  }
  return ColourRange::kByte;
}

void widen_colours(Point* points, size_t count, ColourRange file_range) {
  // Below 256 is black in 16 bits. A unit value was stored times 255, so its top bit is its nearest byte.
  const Rgb kept_bits = file_range == ColourRange::kWord ? 0 : 0x010101;
  for (size_t i = 0; i < count; ++i) points[i].colour = points[i].colour >> 7 & kept_bits;
}

Attribute::Values make_values(const Field& field, size_t count) {
  if (is_converted(field)) {
    if (size_of(field.type) <= 2 && field.bias == 0 && std::abs(field.scale) <= 1)
      return BigArray<float>(count);
    return BigArray<double>(count);
  }
  return with_type(field.type, [count]<class T>(T) -> Attribute::Values {
    return BigArray<std::conditional_t<sizeof(T) == 8, double, T>>(count);
  });
}

bool ZeroTest::is_all_zero(const Field& field) {
  const Records records = records_;
  if (const size_t pair = field.offset & ~size_t{1}; field.mask != 0 && pair + 2 <= records.stride) {
    if (flags_offset_ != pair) {
      uint16_t flags = 0;
#pragma GCC unroll 4
      for (size_t i = 0; i < records.count; ++i) flags |= load<uint16_t>(records[i] + pair);
      flags_offset_ = pair;
      flags_ = flags;
    }
    return (flags_ >> 8 * (field.offset - pair) & field.mask) == 0;
  }
  return with_type(field.type, [&]<class T>(T) {
    using Bits =
        std::conditional_t<sizeof(T) == 8, uint64_t, std::conditional_t<sizeof(T) == 4, uint32_t, T>>;
    const char* at = records.bytes + field.offset;
    const Bits mask = field.mask != 0 ? Bits(field.mask) : Bits(-1);
    for (size_t i = 0; i < records.count; ++i) {
      if ((load<Bits>(at + i * records.stride) & mask) != 0) return false;
    }
    return true;
  });
}

void decode_attribute(const Field& field, Records records, Attribute::Values& values, size_t first) {
  const auto fill = [&]<class Stored>(Stored, auto read) {
    Stored* out = std::get<BigArray<Stored>>(values).data() + first;
    const char* at = records.bytes + field.offset;
    const size_t count = records.count;
    const size_t stride = records.stride;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<Stored>(read(at + i * stride));
  };
  if (is_converted(field)) {
    with_type(field.type, [&]<class T>(T) {
      const auto convert = [scale = field.scale, bias = field.bias,
                            no_data = field.no_data.value_or(NAN)](const char* at) {
        const auto raw = static_cast<double>(load<T>(at));
        return raw == no_data ? NAN : raw * scale + bias;
      };
      std::holds_alternative<BigArray<float>>(values) ? fill(0.0F, convert) : fill(0.0, convert);
    });
  } else if (field.mask != 0) {
    fill(uint8_t{0}, [mask = field.mask, shift = std::countr_zero(field.mask)](const char* at) {
      return (*at & mask) >> shift;
    });
  } else {
    with_type(field.type, [&]<class T>(T) {
      fill(std::conditional_t<sizeof(T) == 8, double, T>{0}, [](const char* at) { return load<T>(at); });
    });
  }
}

}  // namespace pixelrace
