#include "cuda/emulator/device/address_space.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {

Element AddressSpace::element_at(Word address, Type access) const {
  const Segment found = segment(address);
  return is_far(found.start) && global[found.region].element.is_known() ? global[found.region].element
                                                                        : Element{access};
}

std::string AddressSpace::name_of(Word address, Type access, bool whole) const {
  const Segment found = segment(address);
  const std::string_view name =
      is_far(found.start) ? global[found.region].name : launch->program->regions[found.region].name;
  const Element element = element_at(address, access);
  const auto offset = static_cast<int64_t>(address - found.start),
             size = static_cast<int64_t>(element.bytes());
  const int64_t index = (offset - (offset < 0 ? size - 1 : 0)) / size;
  const bool is_single = found.bytes == element.bytes() && index == 0 && found.space != Space::kGlobal;
  if (found.space == Space::kLocal) return fmt::format("element {} of {}", index, name);
  std::string text = is_single ? std::string(name) : fmt::format("{}[{}]", name, index);
  if (!whole && element.components > 1 && access.bytes < size)
    text += {'.', "xyzw"[(offset - index * size) / element.type.bytes]};
  return text;
}

void AddressSpace::fault(const Instruction& access, Word address, uint64_t thread) const {
  const Segment found = segment(address);
  const Word offset = address - found.start;
  std::string what;
  if (found.start == 0) {
    what = address < Word{1} << kNearShift ? "a null pointer's memory" : "an address far from every buffer";
  } else if (is_far(found.start) && global[found.region].is_freed) {
    what = name_of(address, access.type, true) + ", which has been freed";
  } else if (found.space == Space::kLocal && found.region == kStackRegion) {
    what = "past the end of its stack: a local array is overrun, or a recursion goes too deep";
  } else if (offset >= found.bytes || access.type.bytes > found.bytes - offset) {
    const size_t count = found.bytes / element_at(address, access.type).bytes();
    what = fmt::format("{}, {} that array of {} element{}", name_of(address, access.type, true),
                       offset >= found.bytes
                           ? std::string("which is outside")
                           : fmt::format("with {} bytes, which run past the end of", access.type.bytes),
                       count, count == 1 ? "" : "s");
    if (found.space == Space::kShared && found.bytes == 0)
      what += ": the launch has no dynamic shared memory";
  } else if (address % access.alignment != 0) {
    what = fmt::format("{} bytes at a misaligned address, {} bytes into the array of {}", access.alignment,
                       offset, name_of(found.start, access.type, true));
  } else {
    what = name_of(address, access.type, true) + ", which is read-only";
  }
  throw KernelError(Verdict::kFault, access.line,
                    fmt::format("{} {} {}", launch->name_of_thread(thread), verb_of(access.op), what));
}

std::optional<std::string_view> AddressSpace::text_at(Word address) const {
  const Segment found = segment(address);
  const Word offset = address - found.start;
  if (offset >= found.bytes) return std::nullopt;
  const std::string_view rest(reinterpret_cast<const char*>(found.data) + offset, found.bytes - offset);
  const size_t end = rest.find('\0');
  return end == rest.npos ? std::nullopt : std::optional(rest.substr(0, end));
}

}  // namespace pixelrace::emu
