// What an address means. Both executors check every access here, against the buffer that it was meant for.
#pragma once

#include "cuda/emulator/device/device.hpp"

namespace pixelrace::emu {

/// A segment is the buffer or variable that an address was meant for. It has no bytes if there is none.
struct Segment {
  Word start = 0;
  uint8_t* data = nullptr;
  size_t bytes = 0;
  uint32_t region = 0;
  Space space = Space::kGlobal;

  bool allows(const Instruction& access, Word address) const {
    const Word offset = address - start;
    return offset < bytes && access.type.bytes <= bytes - offset && (address & (access.alignment - 1)) == 0 &&
           (space != Space::kConstant || access.op == Op::kLoad) &&
           (space != Space::kLocal || access.op != Op::kAtomic);
  }
};

/// This is all the memory that one thread can address, or with no launch a copy. A read-only buffer counts as
/// constant memory.
struct AddressSpace {
  const Launch* launch = nullptr;
  std::span<Allocation> global;
  uint8_t* shared = nullptr;
  uint8_t* local = nullptr;
  const HostMappings* host = nullptr;

  /// Gives the allocation's own address for one that the host shares with the device.
  Word on_device(Word address) const {
    return host != nullptr && is_of_the_host(address) ? host->on_device(address) : address;
  }

  Segment segment(Word address) const {
    if (const size_t far = far_region_of(address); far < global.size()) {
      const std::span<uint8_t> bytes = global[far].bytes();
      return {far_address(far), bytes.data(), bytes.size(), static_cast<uint32_t>(far),
              global[far].is_read_only ? Space::kConstant : Space::kGlobal};
    }
    const NearRegion* region = launch != nullptr ? launch->program->region_at(address) : nullptr;
    if (region == nullptr) return {};
    const size_t near = near_region_of(address);
    const bool is_shared = near >= kFirstSharedRegion;
    // Messages name shared and local variables after their memory has gone.
    uint8_t* base = is_shared ? shared : local;
    return {near_address(near), base != nullptr ? base + region->offset : nullptr,
            region->is_dynamic ? launch->dynamic_shared_bytes : region->bytes, static_cast<uint32_t>(near),
            is_shared ? Space::kShared : Space::kLocal};
  }

  /// Gives the bits of the byte that are no padding, as far as the type of its variable is known.
  uint8_t value_bits(Word address, bool any_member = false) const;
  /// Gives a sentence that says where the memory came from, or nothing.
  std::string origin_of(Word address) const;
  /// Gives the allocation's element type if that is known, and otherwise the type of the access.
  Element element_at(Word address, Type access) const;
  /// Gives a name such as "image[3].x". With `whole`, the element's component is left out.
  std::string name_of(Word address, Type access, bool whole = false) const;
  /// Throws a KernelError that says why the segment does not allow the access.
  [[noreturn]] void fault(const Instruction& access, Word address, uint64_t thread) const;
  /// Gives the C string at the address, or nothing unless it ends within its buffer.
  std::optional<std::string_view> text_at(Word address) const;
};

inline const char* verb_of(Op access) {
  return access == Op::kLoad ? "reads" : access == Op::kStore ? "writes" : "does an atomic on";
}

/// Gives what an atomic leaves in memory. In global memory, adding floats flushes subnormals.
inline Word after_atomic(const Instruction& atomic, Space space, Word old, Word b, Word c) {
  if (atomic.type != kF32 || space != Space::kGlobal) return atomic.operation.one(old, b, c);
  return word_of(flushed(
      as<float>(atomic.operation.one(word_of(flushed(as<float>(old))), word_of(flushed(as<float>(b))), c))));
}

}  // namespace pixelrace::emu
