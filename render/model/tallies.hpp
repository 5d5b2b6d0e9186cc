// How a field's values are spread.
#pragma once

#include "render/model/fields.hpp"

namespace pixelrace {

/// Whether its values are names for things, and no amounts.
bool is_categorical(const std::string& field);

struct Category {
  int code;
  uint64_t count;
};

/// How many points have each code. Past a few thousand codes, the rest are left out.
using CategoryCounts = std::map<int, uint64_t>;

CategoryCounts count_categories(const Attribute& attribute);
void add_counts(CategoryCounts& whole, const CategoryCounts& part);

/// In the order of their codes. Past a few thousand, the rest are left out.
std::vector<Category> count_categories(const Cloud& cloud, const std::string& field,
                                       const std::vector<Column>& columns, Progress& progress);

/// It counts a sample of the whole cloud.
struct Histogram {
  std::string field;
  double low = 0, high = 0;
  /// Its values are all whole numbers.
  bool is_whole = false;
  std::vector<uint32_t> bins;
};

/// `field` is one of filter_fields().
Histogram histogram_of(const Cloud& cloud, const std::string& field, std::span<const PointId> sample,
                       const glm::dvec3& up, ColumnCache& columns, Progress& progress);

}  // namespace pixelrace
