#pragma once

#include <algorithm>
#include <vector>

#include "cuda/base/random.hpp"

namespace pixelrace {

/// At most `most` of the indices below `count`, spread evenly and in rising order.
class Spread {
 public:
  Spread(uint64_t count, uint64_t most) : count_(count), size_(std::min(count, most)) {}

  uint64_t size() const { return size_; }
  /// Somewhere within each stride, so as not to fall in step with a scanner's rows.
  uint64_t operator[](uint64_t i) const {
    Random random(1);
    random.skip(i);
    const uint64_t begin = count_ * i / size_;
    return begin + random.below(count_ * (i + 1) / size_ - begin);
  }
  /// How many of them lie below `index`.
  uint64_t count_below(uint64_t index) const {
    if (index >= count_) return size_;
    uint64_t found = index * size_ / count_;
    while (found < size_ && (*this)[found] < index) ++found;
    return found;
  }

 private:
  uint64_t count_, size_;
};

inline std::vector<size_t> sample_indices(size_t count, size_t most) {
  const Spread spread(count, most);
  std::vector<size_t> indices(spread.size());
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = spread[i];
  return indices;
}

}  // namespace pixelrace
