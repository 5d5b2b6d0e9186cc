// A cloud's fields, which may still be in their files. Reading one that has changed since throws Error.
#pragma once

#include "render/model/cloud.hpp"

namespace pixelrace {

/// For each point, the value of each of the fields; NaN where its file lacks the field. Points in the order
/// of their files take the least reading.
std::vector<std::vector<double>> values_at(const Cloud& cloud, std::span<const PointId> points,
                                           const std::vector<std::string>& fields);

/// Fills the gaps in `columns` with the field in each tile's packed order. A tile whose file lacks it gets no
/// values.
void load_columns(const Cloud& cloud, const std::string& field, std::vector<std::optional<Column>>& columns,
                  Progress& progress);

}  // namespace pixelrace
