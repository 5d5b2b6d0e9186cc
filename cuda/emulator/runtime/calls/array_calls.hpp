// What the calls about arrays share with those about textures, copies and the device's properties.
#pragma once

#include "cuda/emulator/runtime/calls/call.hpp"

namespace pixelrace::emu {

/// These are a card's limits, in texels, but for the pitch and the alignments.
constexpr size_t kMostTextureWidth = 131072, kMostTextureHeight = 65536, kMostVolumeSide = 16384;
constexpr size_t kMostLayerSide = 32768, kMostLayers = 2048, kMostCubes = 2046;
constexpr size_t kMostLinearTexels = 1 << 28, kMostPitchedHeight = 65000, kMostTexturePitch = 2097120;
constexpr size_t kTextureAlignment = 512, kTexturePitchAlignment = 32;

/// A handle is one of these plus the region.
constexpr Word kFirstArrayHandle = 0x5100'0000'0000, kFirstMipmapHandle = 0x5200'0000'0000;

/// Each throws Failure where a card would.
void require_texel_format(ApiCall& call, const TexelFormat& format);
const CudaArray& array_of(ApiCall& call, Word handle, bool is_a_mipmap = false);

struct ArraySide {
  Word address;
  size_t pitch, slice_pitch;
};
/// Finds a box of the array for a copy. Its first axis counts in bytes.
ArraySide side_in_array(ApiCall& call, const CudaArray& array, const std::array<size_t, 3>& start,
                        const std::array<size_t, 3>& size);

}  // namespace pixelrace::emu
