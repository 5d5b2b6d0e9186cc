// The shape of the arrays in a program's buffers, which CUDA itself knows only as bytes.
#pragma once

#include "cuda/emulator/checks/access_trace.hpp"
#include "cuda/emulator/device/device.hpp"

namespace pixelrace::emu {

struct ArrayLayout {
  /// An element is so many values of this type.
  Type type = kU8;
  size_t channels = 1;
  /// A row has so many elements, or there are no rows. With a pitch, rows start so many bytes apart.
  size_t width = 0, pitch = 0;

  size_t element_bytes() const { return type.bytes * channels; }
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
  bool is_written_by_a_kernel = false;
};

/// Gives the buffer's arrays, as the launch's parameters and accesses suggest them. `given` has what the
/// runtime knows, from a pitch or a texture: a pitch of 0 says nothing, and neither does a type of no bytes.
/// Its width is in bytes.
std::vector<RecordedArray> arrays_in(const Allocation& buffer, size_t region, const ArrayLayout& given,
                                     const Launch* launch, std::span<const AccessRun> samples);

}  // namespace pixelrace::emu
