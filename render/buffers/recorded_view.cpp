#include "render/buffers/recorded_view.hpp"

#include <fmt/format.h>

#include "cuda/emulator/ptx/narrow_float.hpp"

namespace pixelrace {

const char* name_of_type(const emu::ArrayLayout& layout) {
  if (!layout.is_uniform()) return "struct";
  emu::Type type = layout.type;
  if (!type.is_float() && !type.is_signed()) type.kind = emu::Type::Kind::kUnsigned;
  return std::ranges::find(kElementTypes, type, &ElementType::type)->name;
}

std::optional<size_t> RecordedView::offset_of(int64_t x, int64_t y) const {
  if (x < 0 || y < 0 || std::cmp_greater_equal(x, width()) || std::cmp_greater_equal(y, height()))
    return std::nullopt;
  const size_t within = y * layout().row_bytes() + x * layout().element_bytes();
  return within + layout().element_bytes() <= array.bytes ? std::optional(array.offset + within)
                                                          : std::nullopt;
}

std::pair<int64_t, int64_t> RecordedView::place_of(int64_t offset) const {
  const auto floored = [](int64_t bytes, size_t step) {
    return (bytes - (bytes < 0 ? static_cast<int64_t>(step) - 1 : 0)) / static_cast<int64_t>(step);
  };
  offset -= static_cast<int64_t>(array.offset);
  const int64_t row = has_rows() ? floored(offset, layout().row_bytes()) : 0;
  return {floored(offset - row * static_cast<int64_t>(layout().row_bytes()), layout().element_bytes()), row};
}

double RecordedView::value_at(size_t offset, size_t channel) const {
  std::array<uint8_t, sizeof(emu::Word)> bytes{};
  const emu::Type type = layout().type_of(channel);
  contents.read(offset + layout().offset_of(channel), std::span(bytes).first(type.bytes));
  return emu::number_at(bytes.data(), type);
}

std::string RecordedView::text_at(size_t offset, size_t channel) const {
  const emu::Type type = layout().type_of(channel);
  if (type.is_float())
    return type.bytes == 8 ? fmt::format("{}", value_at(offset, channel))
                           : fmt::format("{}", static_cast<float>(value_at(offset, channel)));
  emu::Word bits = 0;
  contents.read(offset + layout().offset_of(channel), {reinterpret_cast<uint8_t*>(&bits), type.bytes});
  return type.is_signed() ? std::to_string(static_cast<int64_t>(emu::extended(bits, type)))
                          : std::to_string(bits);
}

emu::Marks RecordedView::marks_at(size_t offset) const {
  emu::Marks marks = 0;
  for (size_t at = offset; has_faults && at < offset + layout().element_bytes(); ++at) {
    if (array.padding.empty() || !array.padding[(at - array.offset) % array.padding.size()])
      marks |= contents.marks_at(at);
  }
  return marks;
}

std::vector<ArrayName> arrays_of(const emu::Recording& recording) {
  std::vector<ArrayName> names;
  std::map<std::string, size_t> counts;
  for (size_t buffer = 0; buffer < recording.buffers.size(); ++buffer) {
    const std::vector<emu::RecordedArray>& arrays = recording.buffers[buffer].arrays;
    for (size_t array = 0; array < arrays.size(); ++array) {
      const std::string name = arrays[array].name.empty() ? "buffer" : arrays[array].name;
      const size_t count = ++counts[name];
      names.push_back({buffer, array, count > 1 ? fmt::format("{}-{}", name, count) : name});
    }
  }
  return names;
}

RecordedView view_of(const emu::Recording& recording, const ArrayName& array, size_t moment) {
  const emu::RecordedBuffer& buffer = recording.buffers[array.buffer];
  const emu::BufferVersion* version = buffer.version_at(moment);
  return {version != nullptr ? version->contents : emu::Snapshot(), buffer.arrays[array.array],
          moment >= buffer.wild_moment ? buffer.wild : nullptr};
}

}  // namespace pixelrace
