// An array of a recorded program at one moment, as rows of elements.
#pragma once

#include "cuda/emulator/recording/recording.hpp"

namespace pixelrace {

/// Of several on one element, the last of these is painted.
enum class BufferFault : uint8_t {
  kNone,
  kNeverWritten,
  kFromUnwritten,
  kSpoilt,
  kRaced,
  kMisaligned,
  kOutside
};

struct BufferFaultFacts {
  /// These are its key in a findings file, and its words in a legend.
  const char *key, *words;
  Rgb colour;
};
inline constexpr std::array<BufferFaultFacts, 7> kBufferFaults{
    {{"", "", 0},
     {"unwritten", "never written", 0x3A5FCD},
     {"from-unwritten", "made from an unwritten value", 0x5AC8FA},
     {"spoilt", "spoilt by a race", 0xF5A030},
     {"raced", "raced on", 0xE83EC8},
     {"misaligned", "misaligned", 0xFF8A80},
     {"outside", "out of bounds", 0xFF3B30}}};
constexpr const BufferFaultFacts& facts_of(BufferFault fault) {
  return kBufferFaults[static_cast<size_t>(fault)];
}

constexpr BufferFault fault_of(emu::Marks marks) {
  return marks == 0                           ? BufferFault::kNone
         : (marks & emu::kRaced) != 0         ? BufferFault::kRaced
         : (marks & emu::kSpoilt) != 0        ? BufferFault::kSpoilt
         : (marks & emu::kFromUnwritten) != 0 ? BufferFault::kFromUnwritten
                                              : BufferFault::kNeverWritten;
}

struct ElementType {
  const char* name;
  emu::Type type;
};
inline constexpr std::array<ElementType, 12> kElementTypes{{{"uint8", emu::kU8},
                                                            {"int8", {emu::Type::Kind::kSigned, 1}},
                                                            {"uint16", {emu::Type::Kind::kUnsigned, 2}},
                                                            {"int16", {emu::Type::Kind::kSigned, 2}},
                                                            {"uint32", emu::kU32},
                                                            {"int32", emu::kS32},
                                                            {"uint64", emu::kU64},
                                                            {"int64", emu::kS64},
                                                            {"half", emu::kF16},
                                                            {"bfloat16", emu::kBF16},
                                                            {"float", emu::kF32},
                                                            {"double", emu::kF64}}};
/// Plain bits count as unsigned, and values of several types are a "struct".
const char* name_of_type(const emu::ArrayLayout& layout);

struct RecordedView {
  emu::Snapshot contents;
  emu::RecordedArray array;
  /// This is null if nothing has been accessed beside the buffer.
  std::shared_ptr<const std::vector<emu::WildAccess>> wild;
  /// Faults are painted faintly unless they have one of these marks, or are wild accesses with
  /// `selects_wild`.
  emu::Marks selected = UINT16_MAX;
  bool selects_wild = true, has_faults = true;

  const emu::ArrayLayout& layout() const { return array.layout; }
  bool has_rows() const { return layout().width > 0; }
  /// An array with no rows is one long row. The last row may be short.
  size_t width() const { return has_rows() ? layout().width : array.bytes / layout().element_bytes(); }
  size_t height() const { return has_rows() ? blocks_for(array.bytes, layout().row_bytes()) : 1; }
  /// Gives the element's place in the buffer, if there is such an element.
  std::optional<size_t> offset_of(int64_t x, int64_t y) const;
  /// Gives the column and the row in which a byte lies, or would lie.
  std::pair<int64_t, int64_t> place_of(int64_t offset) const;

  double value_at(size_t offset, size_t channel) const;
  /// Gives it with all its digits.
  std::string text_at(size_t offset, size_t channel) const;
  /// Those of padding do not count.
  emu::Marks marks_at(size_t offset) const;
  BufferFault fault_at(size_t offset) const { return fault_of(marks_at(offset)); }

  bool operator==(const RecordedView& other) const {
    return std::tie(contents.chunks, array.offset, array.bytes, layout(), wild, selected, selects_wild,
                    has_faults) == std::tie(other.contents.chunks, other.array.offset, other.array.bytes,
                                            other.layout(), other.wild, other.selected, other.selects_wild,
                                            other.has_faults);
  }
};

/// An array of a recording, with a name that no other has.
struct ArrayName {
  size_t buffer, array;
  std::string name;
};
/// These two need the recording's lock. The view has no contents if they are left out, or not in use yet.
std::vector<ArrayName> arrays_of(const emu::Recording& recording);
RecordedView view_of(const emu::Recording& recording, const ArrayName& array, size_t moment);

}  // namespace pixelrace
