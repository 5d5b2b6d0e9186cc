// The shape of the arrays in a program's buffers, which CUDA itself knows only as bytes.
#pragma once

#include "cuda/emulator/checks/access_trace.hpp"
#include "cuda/emulator/device/device.hpp"

namespace pixelrace::emu {

/// One value of an element.
struct ElementPart {
  std::string name;
  size_t offset;
  Type type;

  bool operator==(const ElementPart&) const = default;
};

struct ArrayLayout {
  /// An element is so many values of this type.
  Type type = kU8;
  size_t channels = 1;
  /// A row has so many elements, or there are no rows. With a pitch, rows start so many bytes apart.
  size_t width = 0, pitch = 0;
  /// A struct of this size has a member for each channel, with a type of its own.
  std::vector<ElementPart> members;
  size_t struct_bytes = 0;

  Type type_of(size_t channel) const { return members.empty() ? type : members[channel].type; }
  size_t offset_of(size_t channel) const {
    return members.empty() ? channel * type.bytes : members[channel].offset;
  }
  bool is_uniform() const {
    return element_bytes() == type.bytes * channels &&
           std::ranges::all_of(members, [&](const ElementPart& part) { return part.type == type; });
  }
  size_t element_bytes() const { return members.empty() ? type.bytes * channels : struct_bytes; }
  size_t row_bytes() const { return pitch > 0 ? pitch : width * element_bytes(); }
  bool operator==(const ArrayLayout&) const = default;
};

/// A buffer is one array, unless the program has carved it into several.
struct RecordedArray {
  std::string name;
  size_t offset = 0, bytes = 0;
  ArrayLayout layout;
  /// This says which bytes of the declared type are padding, if any are.
  std::vector<bool> padding;
  /// The kernel's own indices count in elements of this size, if that is known.
  size_t declared_bytes = 0;
  bool is_written_by_a_kernel = false;
};

/// Gives the buffer's arrays, as the launch's parameters and accesses suggest them. `given` has what the
/// runtime knows, from a pitch or a texture: a pitch of 0 says nothing, and neither does a type of no bytes.
/// Its width is in bytes.
std::vector<RecordedArray> arrays_in(const Allocation& buffer, size_t region, const ArrayLayout& given,
                                     const Launch* launch, std::span<const AccessRun> samples);

}  // namespace pixelrace::emu
