// How a depth test is launched: the buffers of its `Frame`, and its entry points.
#pragma once

#include <cstddef>

#include "cuda/emulator/device/device.hpp"
#include "cuda/kernels/depth/fragments.hpp"

namespace pixelrace {

/// One of the arrays that a DepthFrame points to.
struct FrameArray {
  const char* name;
  /// The pointer stands at this offset in the frame.
  size_t pointer;
  emu::Element element;
  bool is_input;
  /// Each element of a result starts with these bits.
  emu::Word start;

  size_t bytes(const DepthFrame& frame) const {
    return element.bytes() * (is_input ? frame.n : frame.pixels);
  }
  uint8_t* data(const DepthFrame& frame) const {
    uint8_t* address = nullptr;
    std::memcpy(&address, reinterpret_cast<const char*>(&frame) + pointer, sizeof address);
    return address;
  }
  /// Puts the array on the emulated device, and points the frame at it. Returns its address.
  emu::Word allocate(emu::Device& device, DepthFrame& frame, std::vector<uint8_t> storage,
                     std::span<uint8_t> borrowed = {}) const {
    const emu::Word address = device.allocate({name, std::move(storage), element, is_input, borrowed});
    std::memcpy(reinterpret_cast<char*>(&frame) + pointer, &address, sizeof address);
    return address;
  }
};

// clang-format off
inline constexpr auto kFrameArrays = std::to_array<FrameArray>({
    {"pixel", offsetof(DepthFrame, pixel), {emu::kS32}, true, 0},
    {"z", offsetof(DepthFrame, z), {emu::kF32}, true, 0},
    {"colour", offsetof(DepthFrame, colour), {emu::kU8, 3}, true, 0},
    {"depth", offsetof(DepthFrame, depth), {emu::kF32}, false, kInfinityBits},
    {"image", offsetof(DepthFrame, image), {emu::kU8, 3}, false, 0},
    {"cell", offsetof(DepthFrame, cell), {emu::kU64}, false, kEmptyCell},
    {"lock", offsetof(DepthFrame, lock), {emu::kS32}, false, 0}});
// clang-format on

/// Only the first is required. The last has a thread for each pixel, and the others one for each fragment.
inline constexpr std::array<std::string_view, 3> kDepthEntryPoints{"draw", "draw2", "finish"};

/// Throws emu::KernelError unless the module defines `draw`, and each of its entry points takes one Frame.
void check_depth_entry_points(const emu::Module& module);
/// Lists the launches of the entry points that the module defines. It reuses the list's memory.
void list_depth_launches(const emu::Module& module, const DepthFrame& frame, uint32_t block_threads,
                         std::vector<emu::Launch>& launches);

}  // namespace pixelrace
