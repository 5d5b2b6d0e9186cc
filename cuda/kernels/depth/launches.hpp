// The `zbuffer` task: what it declares, how its kernels are launched, and what counts as right.
#pragma once

#include "cuda/emulator/explore/problem.hpp"

namespace pixelrace::emu::zbuffer {

constexpr const char* kName = "zbuffer";
/// What a kernel of the task may use without declaring it.
extern const char* const kDeclarations;
constexpr const char* kLaunchesInWords =
    "draw gets a thread for each fragment. So does draw2, if there is one, and then finish gets one for each "
    "pixel. Each pixel must end with its nearest depth, and the colour of a fragment at that depth.";

/// The kernel's `Frame`, with addresses for its pointers.
struct Frame {
  int32_t n, padding;
  Word pixel, z, colour;
  int32_t pixels, more_padding;
  Word depth, image, cell, lock;
};

using Colour = std::array<uint8_t, 3>;

inline Colour colour_from(Rgb rgb) {
  return {static_cast<uint8_t>(red(rgb)), static_cast<uint8_t>(green(rgb)), static_cast<uint8_t>(blue(rgb))};
}

/// A Frame's buffers, in its order.
struct Buffer {
  const char* name;
  Word Frame::*address;
  Element element;
  bool is_input;
  /// What each element of a result starts as.
  Word start;

  size_t bytes(const Frame& frame) const { return element.bytes() * (is_input ? frame.n : frame.pixels); }
  /// Where in the Frame its address stands.
  size_t pointer() const {
    const Frame frame{};
    return reinterpret_cast<const char*>(&(frame.*address)) - reinterpret_cast<const char*>(&frame);
  }
};
inline constexpr std::array<Buffer, 7> kBuffers{{{"pixel", &Frame::pixel, {kS32}, true, 0},
                                                 {"z", &Frame::z, {kF32}, true, 0},
                                                 {"colour", &Frame::colour, {kU8, 3}, true, 0},
                                                 {"depth", &Frame::depth, {kF32}, false, 0x7F800000},
                                                 {"image", &Frame::image, {kU8, 3}, false, 0},
                                                 {"cell", &Frame::cell, {kU64}, false, ~Word{0}},
                                                 {"lock", &Frame::lock, {kS32}, false, 0}}};

/// Throws KernelError unless the module defines `draw`, and each of its entry points takes one Frame.
void check_entry_points(const Module& module);
/// `draw`, and those of `draw2` and `finish` that the module defines. It reuses the list's memory.
void list_launches(const Module& module, const Frame& frame, uint32_t block_threads,
                   std::vector<Launch>& launches);
/// It has a thread for each fragment, and not for each pixel.
bool takes_fragments(const Launch& launch);

struct Fragment {
  int32_t pixel;
  float z;
  Colour colour;
  bool operator==(const Fragment&) const = default;
};

struct Input {
  std::vector<Fragment> fragments;
  int32_t pixels = 1;
  uint32_t block_threads = 32;
  bool operator==(const Input&) const = default;
};

Problem problem_of(const ModulePtr& module, const Input& input);
/// A pixel's depth and colour in the arrays of such a problem.
std::pair<float, Colour> result_at(std::span<const Region> arrays, size_t pixel);

}  // namespace pixelrace::emu::zbuffer
