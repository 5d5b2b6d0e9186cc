#pragma once

#include <functional>
#include <map>

#include "cuda/base/progress.hpp"
#include "render/cloud/tile.hpp"

namespace pixelrace {

/// One field's values.
struct Column {
  ValueType type = ValueType::kU8;
  Bytes values;
  /// In packed order only: the least and the greatest double of each group, or NaN if it holds one.
  Bytes group_ranges;

  size_t value_bytes() const {
    size_t bytes = 0;
    with_value_type(type, [&](auto zero) { bytes = sizeof zero; });
    return bytes;
  }
  /// Without values, each is zero.
  double operator[](size_t index) const {
    double value = 0;
    if (!values.empty())
      with_value_type(type, [&](auto zero) { value = element<decltype(zero)>(values.data(), index); });
    return value;
  }
};

inline ValueType type_of(const Attribute& attribute) {
  return static_cast<ValueType>(attribute.values.index());
}
inline std::span<const uint8_t> bytes_of(const Attribute& attribute) {
  return std::visit([](const auto& values) { return bytes_in(values); }, attribute.values);
}

/// Records that were read together. Their finite points take the rows from `first_row` on.
struct Piece {
  uint32_t first_row = 0, end_row = 0, points = 0;
  /// Each column's values are in the order of the rows.
  std::map<std::string, Column> columns;
  /// A Float3 for each point, or none.
  Bytes remainders;
};

/// Reads these fields of the records of a piece, or of a part of one that lost no point. Throws Error.
using FieldReader = std::function<std::vector<Attribute>(uint32_t first_row, uint32_t end_row,
                                                         const std::vector<std::string>& fields, Progress&)>;

/// The points of one file.
struct Layer {
  Summary summary;
  /// The pieces are in the order of their rows.
  std::vector<Piece> pieces;
  std::vector<TilePtr> tiles;
  /// A tile may hold points of any piece, and not just of one.
  bool is_regrouped = false;
  /// It is one piece, packed on the host to be a cloud by itself.
  bool is_lone = false;
  /// Reads the columns that a piece lacks. Without it, those are all zero.
  FieldReader read_fields;

  size_t piece_of(uint32_t row) const {
    return std::ranges::upper_bound(pieces, row, {}, &Piece::first_row) - pieces.begin() - 1;
  }
};

using LayerPtr = std::shared_ptr<const Layer>;

}  // namespace pixelrace
