// Turns a batch of records into points, one field at a time, so that each loop is short and of one type.
#pragma once

#include <glm/common.hpp>
#include <limits>

#include "app/io/records/layout.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

struct Records {
  char* bytes = nullptr;
  size_t count = 0;
  size_t stride = 0;
  char* operator[](size_t index) const { return bytes + index * stride; }
};

/// The value that stands for full brightness: 1, 255 or 65535.
enum class ColourRange : uint8_t { kUnit, kByte, kWord };

/// Whether every position fits a float as it is.
bool has_float_positions(const RecordLayout& layout);

/// Without `high_words` the positions are stored as floats; with it, as stashed doubles (see placement.hpp).
/// Records with no finite position are first removed from `records`.
Bounds decode_positions(const RecordLayout& layout, Records& records, Point* points, Float3* high_words);

/// Stores steps from the grid's centre, and leaves the colours to be set. Gives the bounds in the file's own
/// steps. A record must have four more bytes after its position.
Bounds decode_steps(const RecordLayout& layout, const Grid& grid, Records records, Point* points);
void decode_step_remainders(const RecordLayout& layout, const Grid& grid, Records records,
                            Float3* remainders);

/// Uses the smallest range that holds these records, and returns it.
ColourRange decode_colours(const RecordLayout& layout, Records records, Point* points);
/// Mends colours that were decoded with a smaller range than the file turned out to have.
void widen_colours(Point* points, size_t count, ColourRange file_range);

/// An uninitialised array of the type that suits the field.
Attribute::Values make_values(const Field& field, size_t count);

/// Tells which fields are zero in all the records. Flags that lie side by side share one pass over them.
class ZeroTest {
 public:
  explicit ZeroTest(Records records) : records_(records) {}
  bool is_all_zero(const Field& field);

 private:
  Records records_;
  /// The bits that any record has set in two bytes, once a flag has been asked for.
  std::optional<size_t> flags_offset_;
  uint16_t flags_ = 0;
};

void decode_attribute(const Field& field, Records records, Attribute::Values& values, size_t first);

}  // namespace pixelrace
