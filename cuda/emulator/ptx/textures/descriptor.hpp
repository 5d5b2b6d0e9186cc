// A texture or surface object is the address of a descriptor in constant memory. The runtime writes it, and
// the lowered instructions read it.
#pragma once

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

/// These have the numbers of cudaTextureAddressMode.
enum class AddressMode : uint8_t { kWrap, kClamp, kMirror, kBorder };

/// One axis of a texture. A surface's first axis counts in bytes.
struct TextureAxis {
  static constexpr Word kMostStride = (Word{1} << 31) - 1;

  int64_t size = 1;
  Word stride = 0;
  AddressMode mode = AddressMode::kClamp;
  bool is_normalised = false, is_filtered = false;

  Word packed() const {
    return stride << 33 | word_of(is_filtered) << 32 | word_of(is_normalised) << 31 | word_of(mode) << 29 |
           word_of(size);
  }
  static TextureAxis in(Word packed) {
    return {static_cast<int64_t>(packed & 0x1FFF'FFFF), packed >> 33,
            static_cast<AddressMode>(packed >> 29 & 3), (packed >> 31 & 1) != 0, (packed >> 32 & 1) != 0};
  }
};

/// What a fetch makes of a channel's bits. The last four are integers that are read as normalised floats.
enum class Channel : uint8_t {
  kAsItIs,
  kSigned8,
  kSigned16,
  kFloat,
  kHalf,
  kUnorm8,
  kUnorm16,
  kSnorm8,
  kSnorm16
};

/// The lowered code branches on these bits of a format. Just one of the last four is set. Its Channel lies
/// in the four bits from kChannelShift on.
enum FormatBit : uint8_t {
  kIsFiltered,
  kIsNarrow,
  kIsOfBytes,
  kHasTwoChannels,
  kHasFourChannels,
  kIsLinear,
  kIsFlat,
  kIsAVolume,
  kIsACube
};
constexpr int kChannelShift = 12;
constexpr Channel channel_of(Word format) { return static_cast<Channel>(format >> kChannelShift & 15); }

/// Which levels of a mipmap a fetch may use, in 256ths of a level.
struct LevelRange {
  int16_t bias = 0;
  uint16_t lowest = 0, highest = 0, is_filtered = 0;
};

/// A mipmap has one of these for each level, in a row.
struct TextureDescriptor {
  Word format = 0, texels = 0;
  /// The third axis has the depth, the layers or the faces.
  std::array<Word, 3> axes{};
  LevelRange levels;
  /// A fetch beyond the border reads this texel.
  std::array<uint8_t, 16> border{};
};

}  // namespace pixelrace::emu
