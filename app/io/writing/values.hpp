// One field of a batch of records as doubles, which is how unlike fields meet.
#pragma once

#include "app/io/records/decoder.hpp"

namespace pixelrace {

/// Up to here a double holds every whole number.
constexpr double kLargestExactWhole = 0x1p53;

inline bool is_long_integer(Scalar type) { return type == Scalar::kI64 || type == Scalar::kU64; }
inline bool is_scaled(const Field& field) { return field.scale != 1 || field.bias != 0; }
/// Whether the same bits mean the same value in both.
bool are_encoded_alike(const Field& one, const Field& other);
/// Null if there is none.
const Field* field_named(const RecordLayout& layout, std::string_view name);
/// Valid UTF-8 of at most so many bytes, numbered if the layout has a field of that name.
std::string unused_name(const RecordLayout& layout, std::string_view name, size_t most_bytes = 200);

/// An axis as a field whose values are the file's coordinates.
Field axis_field(const RecordLayout& layout, int axis);

/// NaN stands for no data.
std::vector<double> read_values(const Field& field, Records records);
/// Stores the nearest that the field can hold, and returns the largest error.
double write_values(const Field& field, std::span<const double> values, Records records);

/// A flag for each record of a batch, or for each slot of a file.
using KeepFlags = std::vector<uint8_t>;

/// Flags the records that a cloud takes as points.
KeepFlags finite_among(const RecordLayout& layout, Records records);
/// Leaves only the flagged records.
void compact(Records& records, const KeepFlags& keeps);

}  // namespace pixelrace
