// The steps of a texture fetch, each an operation. An address becomes 0 once it has crossed the border.
#pragma once

#include "cuda/emulator/ptx/operations.hpp"

namespace pixelrace::emu {

enum class Sampling : uint8_t {
  /// Each takes an address, a coordinate and an axis, and moves the address to the texel: for a float, for an
  /// integer, and for a layer.
  kNearest,
  kIndexed,
  kLayer,
  /// Takes a coordinate, an axis and whether it is for a gather. Gives the place in 256ths of a texel.
  kPosition,
  /// These are as kNearest, for the texels on each side of a position. A texel with no weight is not read, so
  /// kAbove then stays with the other one. kNext always moves on.
  kBelow,
  kAbove,
  kNext,
  /// Takes an address and the descriptor's own.
  kOrBorder,
  /// Takes a channel's bits and the format.
  kConvert,
  /// Takes two positions and the plane's share in 256ths. Gives the weights of the plane's four texels.
  kWeights,
  /// Takes two pairs of channels, and the weights with the format below them. Gives their sum as a double.
  kBlend,
  /// Takes that sum and the format.
  kRound,
  /// Each takes a direction. They give the cube's face, and the place on it.
  kFace,
  kAcrossFace,
  kDownFace,
  /// Takes a layer, a face and an axis.
  kLayerOfFace,
  /// Takes a level of detail and a LevelRange. Gives the level in 256ths.
  kLevel,
  /// Each takes a surface's coordinate, its axis, and how many steps along it the access covers. They say
  /// whether it fits, and move it so that it does.
  kFits,
  kClamped,
  /// This is as kIndexed, for a coordinate that fits.
  kAdvance
};

/// kWeights leaves this many low bits free for the format.
constexpr int kFormatBits = 16;

Operation sampling_operation(Sampling step);

}  // namespace pixelrace::emu
