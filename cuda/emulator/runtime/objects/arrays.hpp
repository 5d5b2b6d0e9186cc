// CUDA arrays, and what the runtime remembers of texture and surface objects.
#pragma once

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

/// This is cudaChannelFormatDesc.
struct TexelFormat {
  enum class Kind : int { kSigned, kUnsigned, kFloat, kNone };
  std::array<int, 4> bits;
  Kind kind;

  int channels() const { return bits[2] > 0 ? 4 : bits[1] > 0 ? 2 : 1; }
  size_t channel_bytes() const { return bits[0] / 8; }
  Type type() const {
    constexpr std::array kKinds{Type::Kind::kSigned, Type::Kind::kUnsigned, Type::Kind::kFloat};
    return {kKinds.at(static_cast<size_t>(kind)), static_cast<uint8_t>(channel_bytes())};
  }
  size_t bytes() const { return channels() * channel_bytes(); }
};

/// Its texels lie in a buffer, row after row with no gap.
struct CudaArray {
  static constexpr unsigned kLayered = 1, kCubemap = 4;

  TexelFormat format;
  /// This is as the program gave it, with 0 for an axis that the array lacks.
  std::array<size_t, 3> extent;
  unsigned flags;
  size_t region = 0;
  /// The first level of a mipmap has their count. The others follow it, region by region.
  size_t levels = 0;
  bool is_a_level = false;

  size_t side(size_t axis) const { return greater<size_t>(extent[axis], 1); }
  size_t row_bytes() const { return side(0) * format.bytes(); }
  size_t slice_bytes() const { return side(1) * row_bytes(); }
};

/// These are the bytes of the descriptions that it was made from.
struct ImageObject {
  std::vector<uint8_t> resource, sampler;
};

}  // namespace pixelrace::emu
