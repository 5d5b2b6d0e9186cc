#include "cuda/emulator/device/address_space.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {
namespace {

/// The variable or the buffer that an address was meant for, and where in it the address lies.
struct Holder {
  Holder(const AddressSpace& memory, Word address, Type access) {
    // An unsigned index that has wrapped round leaves the low bits of a near address as they were meant.
    segment = memory.segment(address >> kFarShift != 0 ? address : static_cast<uint32_t>(address));
    if (is_far(segment.start)) {
      const Allocation& buffer = memory.global[segment.region];
      BufferView view = buffer.view_at(static_cast<int64_t>(address - segment.start));
      name = std::move(view.name);
      type = view.type;
      lead = view.offset;
      element = buffer.element;
      is_array = buffer.is_array;
    } else if (segment.start != 0) {
      const NearRegion* region = memory.launch->program->region_at(segment.start);
      name = region->name;
      is_array = region->type == nullptr || region->type->kind == DataType::Kind::kArray;
      type = is_array && region->type != nullptr ? region->type->target : region->type;
    }
    if (type != nullptr && type->bytes == 0) type = nullptr;
    if (!element.is_known()) element = {access};
    size = type != nullptr ? type->bytes : element.bytes();
    if (type == nullptr && segment.bytes == size && segment.space != Space::kGlobal) is_array = false;
    const auto offset = static_cast<int64_t>(address - segment.start - lead),
               step = static_cast<int64_t>(size);
    index = (offset - (offset < 0 ? step - 1 : 0)) / step;
    within = static_cast<size_t>(offset - index * step);
    if (type == nullptr) return;
    element = type->element_at(within);
    if (!element.is_known()) element = {access};
  }

  /// Gives such as "8 elements", or "4 by 8 elements".
  std::string extent() const {
    const size_t count = (segment.bytes - std::min(lead, segment.bytes)) / size;
    std::string sides = fmt::format("{}", fmt::group_digits(count));
    const DataType* row = type;
    for (; row != nullptr && row->kind == DataType::Kind::kArray; row = row->target)
      sides += fmt::format(" by {}", row->count());
    return sides + (count == 1 && row == type ? " element" : " elements");
  }

  Segment segment;
  std::string name;
  /// The array starts this far into the segment.
  size_t lead = 0;
  /// It holds things of this type and size. The address is `within` bytes into the one at `index`.
  const DataType* type = nullptr;
  size_t size = 0, within = 0;
  int64_t index = 0;
  Element element;
  bool is_array = true;
};

const char* hint_for_overrun(const Holder& holder, const Program& program) {
  if (is_far(holder.segment.start))
    return "Test the index before using it, or give the kernel a larger buffer";
  return program.region_at(holder.segment.start)->is_dynamic
             ? "The launch says how many bytes an extern __shared__ array has"
             : "Indices start at 0, and the last is one less than the array's length";
}

}  // namespace

uint8_t AddressSpace::value_bits(Word address, bool any_member) const {
  const Holder holder(*this, address, kU8);
  return holder.type != nullptr ? holder.type->value_bits(holder.within, any_member) : UINT8_MAX;
}

std::string AddressSpace::origin_of(Word address) const {
  const Word start = Holder(*this, address, kU8).segment.start;
  if (start == 0) return "";
  if (is_far(start)) return global[far_region_of(start)].origin ? global[far_region_of(start)].origin() : "";
  const NearRegion& region = *launch->program->region_at(start);
  return region.line > 0 ? launch->program->source->declaration_of(region.name, region.line) : "";
}

Element AddressSpace::element_at(Word address, Type access) const {
  return Holder(*this, address, access).element;
}

std::string AddressSpace::name_of(Word address, Type access, bool whole) const {
  const Holder at(*this, address, access);
  if (at.segment.space == Space::kLocal && at.type == nullptr)
    return fmt::format("element {} of {}", at.index, at.name);
  std::string text =
      !at.is_array && at.index == 0 ? std::string(at.name) : fmt::format("{}[{}]", at.name, at.index);
  if (at.type != nullptr) {
    const size_t bytes = whole ? std::max<size_t>(access.bytes, at.element.type.bytes) : access.bytes;
    text += at.type->path_to(at.within, bytes);
    // The components of a vector are one element.
    if (whole && at.element.components > 1 && text.size() > 2 && text[text.size() - 2] == '.')
      text.resize(text.size() - 2);
  } else if (!whole && at.element.components > 1 && access.bytes < at.size) {
    text += {'.', "xyzw"[at.within / at.element.type.bytes]};
  }
  return text;
}

void AddressSpace::fault(const Instruction& access, Word address, uint64_t thread) const {
  const Holder holder(*this, address, access.type);
  const Segment& found = holder.segment;
  const Word offset = address - found.start;
  std::string what, hint;
  Cause cause = Cause::kIllegalAddress;
  if (host != nullptr && is_of_the_host(address)) {
    what = "the host's own memory, which a kernel cannot reach";
    hint =
        "Give the kernel memory from cudaMalloc, and copy the data there; or use cudaMallocManaged. A "
        "__device__ variable's address comes from cudaGetSymbolAddress";
  } else if (found.start == 0) {
    what = address < Word{1} << kNearShift ? "a null pointer's memory" : "an address far from every buffer";
    if (host != nullptr) hint = "See that the pointer has come from an allocation that succeeded";
  } else if (is_far(found.start) && global[found.region].is_freed) {
    what = name_of(address, access.type, true) + ", which has been " + global[found.region].fate();
    if (host != nullptr) hint = global[found.region].hint_after_its_end();
  } else if (found.space == Space::kLocal && found.region == kStackRegion) {
    what = "past the end of its stack: a local array is overrun, or a recursion goes too deep";
  } else if (offset >= found.bytes && !holder.is_array && holder.type != nullptr) {
    what = fmt::format("byte {} of {}, which has only {}", static_cast<int64_t>(offset), holder.name,
                       found.bytes);
    hint = hint_for_overrun(holder, *launch->program);
  } else if (offset >= found.bytes || access.type.bytes > found.bytes - offset) {
    what = fmt::format("{}, {} that array of {}", name_of(address, access.type, true),
                       offset >= found.bytes
                           ? std::string("which is outside")
                           : fmt::format("with {} bytes, which run past the end of", access.type.bytes),
                       holder.extent());
    if (found.space == Space::kShared && found.bytes == 0)
      what += ": the launch has no dynamic shared memory";
    hint = holder.index > INT32_MAX ? "An unsigned index, such as threadIdx.x - 1, wraps round below 0"
                                    : hint_for_overrun(holder, *launch->program);
  } else if (address % access.alignment != 0) {
    what = fmt::format("{} bytes at a misaligned address, {} bytes into {}", access.alignment, offset,
                       holder.name);
    hint = "A value must start at a multiple of its own size";
    cause = Cause::kMisalignedAddress;
  } else if (found.space == Space::kLocal) {
    what = name_of(address, access.type, true) + ", which is a local variable";
    hint =
        "No other thread sees a local variable. Give the atomic the address of the element that threads "
        "share, in shared or global memory";
  } else {
    what = name_of(address, access.type, true) + ", which is read-only";
    hint = "A kernel can only read __constant__ memory and its const inputs";
  }
  std::vector<Remark> remarks{
      {Remark::Kind::kError, access.line,
       fmt::format("{} {} {}", launch->name_of_thread(thread), verb_of(access.op), what)}};
  if (!hint.empty()) remarks.push_back({Remark::Kind::kHint, access.line, hint});
  if (const std::string origin = origin_of(address); !origin.empty())
    remarks.push_back({Remark::Kind::kNote, 0, origin});
  throw KernelError(Verdict::kFault, std::move(remarks), cause);
}

std::optional<std::string_view> AddressSpace::text_at(Word address) const {
  address = on_device(address);
  const Segment found = segment(address);
  const Word offset = address - found.start;
  if (offset >= found.bytes) return std::nullopt;
  const std::string_view rest(reinterpret_cast<const char*>(found.data) + offset, found.bytes - offset);
  const size_t end = rest.find('\0');
  return end == rest.npos ? std::nullopt : std::optional(rest.substr(0, end));
}

}  // namespace pixelrace::emu
