// The picture of an array, with its faults painted. An array with no rows is summed up for a plot instead.
#pragma once

#include "cuda/base/progress.hpp"
#include "render/buffers/recorded_view.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

/// These are the columns and the rows from the first pair up to, but not including, the second.
struct ElementBox {
  int64_t left = INT64_MAX, top = INT64_MAX, right = INT64_MIN, bottom = INT64_MIN;

  bool is_empty() const { return right <= left; }
  void add(const ElementBox& other) {
    *this = {lesser(left, other.left), lesser(top, other.top), greater(right, other.right),
             greater(bottom, other.bottom)};
  }
  void add(int64_t x, int64_t y) { add({x, y, x + 1, y + 1}); }
};

/// What some neighbouring elements of one channel span.
struct ValueSpan {
  double low = HUGE_VAL, high = -HUGE_VAL;
  BufferFault fault = BufferFault::kNone;
  bool is_selected = false;

  void add(const ValueSpan& other) {
    *this = {std::fmin(low, other.low), std::fmax(high, other.high), greater(fault, other.fault),
             is_selected || other.is_selected};
  }
};

struct ArrayPicture {
  static constexpr size_t kMostChannelsPlotted = 4;

  RecordedView view;
  /// The first takes in the places beyond the edge, and the second the faults that are selected.
  ElementBox extent, faults;
  std::array<size_t, kBufferFaults.size()> counts{};
  /// Black and white, or the ends of a plot's axis, stand for these.
  double low = 0, high = 1;
  /// Each wild access has a column and a row. One that lies far off is shown at the rim of `extent`.
  std::map<std::pair<int64_t, int64_t>, emu::WildAccess> outside;

  /// The first has a pixel for each place of `extent`. Each of the others is half as large, and hides no
  /// fault.
  std::vector<Image> levels;
  /// A plot has these for each channel, and each sums up so many elements.
  std::vector<std::vector<ValueSpan>> spans;
  size_t span_length = 1;

  BufferFault wild_fault_at(int64_t x, int64_t y) const {
    return view.offset_of(x, y) ? BufferFault::kMisaligned : BufferFault::kOutside;
  }
  /// Sums up the elements of a plot from `first` up to `end`, or a few more.
  ValueSpan span_of(size_t channel, int64_t first, int64_t end) const;
};

/// Throws Error if the array has too many elements.
ArrayPicture picture_of(const RecordedView& view, const Progress& progress);
/// Gives an array with no rows, or with too many, rows that an image can have.
RecordedView wrapped_for_an_image(RecordedView view);

}  // namespace pixelrace
