// The programming guide gives the formulas, and says that weights have eight fractional bits. Each rounding
// beyond that is fitted to what an H200 returns.
#include "cuda/emulator/ptx/textures/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/emulator/ptx/operation_forms.hpp"
#include "cuda/emulator/ptx/textures/descriptor.hpp"

namespace pixelrace::emu {
namespace {

constexpr int kFraction = 23;
constexpr int64_t kWhole = int64_t{1} << kFraction;

/// Gives the coordinate in texels, with kFraction bits after the point. It lies within a few sizes of the
/// texture, or within one repeat of it.
int64_t fixed_point(float coordinate, const TextureAxis& axis) {
  constexpr float kFarthest = 0x1p25F;
  const float tame = std::isnan(coordinate) ? 0 : std::clamp(flushed(coordinate), -kFarthest, kFarthest);
  auto fixed = static_cast<int64_t>(std::floor(tame * kWhole));
  if (!axis.is_normalised) return fixed;
  // A smaller texture's normalised coordinates have fewer bits.
  fixed &= axis.size <= 8192 ? -4 : axis.size <= 65536 ? -2 : -1;
  return axis.size * (axis.mode == AddressMode::kWrap     ? fixed & (kWhole - 1)
                      : axis.mode == AddressMode::kMirror ? fixed & (2 * kWhole - 1)
                                                          : std::clamp(fixed, -kWhole, 2 * kWhole));
}

Word at_texel(Word address, int64_t index, const TextureAxis& axis) {
  const int64_t size = axis.size;
  const bool is_inside = index >= 0 && index < size;
  if (address == 0 || (!is_inside && axis.mode == AddressMode::kBorder)) return 0;
  if (!is_inside && axis.mode == AddressMode::kWrap) index += index < 0 ? size : -size;
  if (index >= size && axis.mode == AddressMode::kMirror) index = 2 * size - 1 - index;
  return address + word_of(greater<int64_t>(lesser(index, size - 1), 0)) * axis.stride;
}

int64_t position_of(float coordinate, const TextureAxis& axis, bool gathers) {
  constexpr int kDropped = kFraction - 8;
  const int64_t fixed = fixed_point(coordinate, axis);
  if (!gathers && !axis.is_filtered) return (fixed >> kFraction) * 256;
  const int64_t position = ((fixed + (1 << (kDropped - 1))) >> kDropped) - 128;
  const bool clamps = !gathers && axis.mode == AddressMode::kClamp;
  return clamps ? greater<int64_t>(lesser(position, (axis.size - 1) * 256), 0) : position;
}

float float_of_half(uint32_t bits) {
  const uint32_t sign = (bits & 0x8000) << 16, rest = (bits & 0x7FFF) << 13;
  return as<float>(sign |
                   ((bits & 0x7C00) == 0x7C00 ? 0x7F80'0000 | rest : word_of(as<float>(rest) * 0x1p112F)));
}

/// Gives the channel as a number, before it is normalised.
double number_in_channel(uint32_t bits, Channel channel) {
  switch (channel) {
    case Channel::kFloat:
      return flushed(as<float>(bits));
    case Channel::kHalf:
      return float_of_half(bits);
    case Channel::kSigned8:
    case Channel::kSnorm8:
      return as<int8_t>(bits);
    case Channel::kSigned16:
    case Channel::kSnorm16:
      return as<int16_t>(bits);
    default:
      return bits;
  }
}

Word normalised(double number, float most) {
  return word_of(greater(static_cast<float>(number) / most, -1.0F));
}

Word converted(uint32_t bits, Channel channel) {
  constexpr std::array kMost{255.0F, 65535.0F, 127.0F, 32767.0F};
  if (channel == Channel::kHalf) return word_of(float_of_half(bits));
  const double number = number_in_channel(bits, channel);
  if (channel < Channel::kUnorm8) return word_of(static_cast<int64_t>(number));
  return normalised(number, kMost[(word_of(channel) - word_of(Channel::kUnorm8)) % kMost.size()]);
}

/// The share is split between the columns and then between the rows, so that the weights add up to it.
Word weights_of(uint8_t across, uint8_t down, uint16_t share) {
  const Word right = (Word{share} * across + 128) >> 8, left = share - right;
  const Word lower_right = (right * down + 128) >> 8, lower_left = (left * down + 127) >> 8;
  return ((left - lower_left) | (right - lower_right) << 9 | lower_left << 18 | lower_right << 27)
         << kFormatBits;
}

double two_to_the(int exponent) { return as<double>(word_of(1023 + exponent) << 52); }

/// Floats are aligned with the largest that has a weight, and keep four bits more than their own.
double blended(Word upper, Word lower, Word weights) {
  const Channel channel = channel_of(weights);
  std::array<double, 4> numbers{}, shares{};
  double largest = 0x1p-126;
  for (size_t corner = 0; corner < 4; ++corner) {
    const Word weight = weights >> (kFormatBits + 9 * corner) & 511;
    const auto bits = static_cast<uint32_t>((corner < 2 ? upper : lower) >> 32 * (corner % 2));
    const double number = number_in_channel(bits, channel);
    // An infinity or a NaN counts even if its weight has been rounded to nothing.
    shares[corner] = static_cast<double>(greater<Word>(weight, 1));
    numbers[corner] = weight > 0 || !std::isfinite(number) ? number : -0.0;
    largest = greater(largest, lesser(std::fabs(numbers[corner]), 0x1p128));
  }
  const int exponent = static_cast<int>(word_of(largest) >> 52 & 2047) - 1023;
  const int unit = channel == Channel::kFloat  ? exponent - 27
                   : channel == Channel::kHalf ? greater(exponent, -14) - 14
                                               : 0;
  double sum = -0.0;
  for (size_t corner = 0; corner < 4; ++corner)
    sum += std::trunc(numbers[corner] * two_to_the(-unit)) * shares[corner];
  return sum * two_to_the(unit - 8);
}

/// Keeps this many bits after the leading one. A tie goes away from zero.
float to_precision(double value, int bits) {
  const Word unit = Word{1} << (52 - bits);
  return static_cast<float>(as<double>((word_of(value) + unit / 2) & ~(unit - 1)));
}

/// A normalised integer comes out with 16 bits, whatever it had.
Word rounded_sum(double sum, Channel channel) {
  if (std::isnan(sum)) return channel == Channel::kHalf ? 0x7FFF'E000 : 0x7FFF'FFFF;
  switch (channel) {
    case Channel::kFloat:
      return word_of(flushed(to_precision(sum, 23)));
    case Channel::kHalf:
      return word_of(std::fabs(sum) < 0x1p-14 ? static_cast<float>(std::round(sum * 0x1p24) * 0x1p-24)
                                              : to_precision(sum, 10));
    case Channel::kUnorm8:
      return normalised(std::floor(sum * 257 + 0.5), 65535);
    case Channel::kUnorm16:
      return normalised(std::floor(sum + 0.5), 65535);
    case Channel::kSnorm8:
      return normalised(sum * 256 + std::floor(2 * sum + 0.5 + std::floor(sum / 16) / 8), 32767);
    case Channel::kSnorm16:
      return normalised(std::floor(sum + 0.5), 32767);
    default:
      return word_of(static_cast<int64_t>(sum));
  }
}

/// The faces go +x, -x, +y, -y, +z, -z, and a tie goes to the later axis.
struct CubePoint {
  CubePoint(float x, float y, float z) {
    const int axis = std::fabs(z) >= greater(std::fabs(x), std::fabs(y)) ? 2
                     : std::fabs(y) >= std::fabs(x)                      ? 1
                                                                         : 0;
    const float major = axis == 2 ? z : axis == 1 ? y : x, sign = major < 0 ? -1 : 1;
    const float scale = major != 0 ? 0.5F / std::fabs(major) : 0;
    face = 2 * axis + (major < 0 ? 1 : 0);
    across = (axis == 2 ? sign * x : axis == 1 ? x : -sign * z) * scale + 0.5F;
    down = (axis == 1 ? sign * z : -y) * scale + 0.5F;
  }

  int face;
  float across, down;
};

Word level_of(float detail, const LevelRange& range) {
  const float tame = std::isnan(detail) ? 0 : std::clamp(detail, -64.0F, 64.0F);
  const int wanted = static_cast<int>(std::floor(tame * 256)) + range.bias;
  const int level = lesser<int>(greater<int>(wanted, range.lowest), range.highest);
  return range.is_filtered != 0 ? level : (level + 128) & ~255;
}

}  // namespace

Operation sampling_operation(Sampling step) {
  using Axis = TextureAxis;
  switch (step) {
    case Sampling::kNearest:
      return common([](Word address, float coordinate, Word axis) {
        return at_texel(address, fixed_point(coordinate, Axis::in(axis)) >> kFraction, Axis::in(axis));
      });
    case Sampling::kIndexed:
      return common([](Word address, int32_t index, Word axis) -> Word {
        const bool is_inside = address != 0 && index >= 0 && index < Axis::in(axis).size;
        return is_inside ? address + index * Axis::in(axis).stride : 0;
      });
    case Sampling::kLayer:
      return common([](Word address, uint32_t layer, Word axis) {
        return at_texel(address, lesser<int64_t>(layer, Axis::in(axis).size - 1), Axis::in(axis));
      });
    case Sampling::kPosition:
      return common([](float coordinate, Word axis, bool gathers) {
        return position_of(coordinate, Axis::in(axis), gathers);
      });
    case Sampling::kBelow:
      return common(
          [](Word address, int64_t at, Word axis) { return at_texel(address, at >> 8, Axis::in(axis)); });
    case Sampling::kAbove:
      return common([](Word address, int64_t at, Word axis) {
        return at_texel(address, (at + 255) >> 8, Axis::in(axis));
      });
    case Sampling::kNext:
      return rare([](Word address, int64_t at, Word axis) {
        return at_texel(address, (at >> 8) + 1, Axis::in(axis));
      });
    case Sampling::kOrBorder:
      return common([](Word address, Word descriptor) {
        return address != 0 ? address : descriptor + offsetof(TextureDescriptor, border);
      });
    case Sampling::kConvert:
      return common([](uint16_t bits, Word format) { return converted(bits, channel_of(format)); });
    case Sampling::kWeights:
      return common(
          [](uint8_t across, uint8_t down, uint16_t share) { return weights_of(across, down, share); });
    case Sampling::kBlend:
      return common([](Word upper, Word lower, Word weights) { return blended(upper, lower, weights); });
    case Sampling::kRound:
      return common([](double sum, Word format) { return rounded_sum(sum, channel_of(format)); });
    case Sampling::kFace:
      return rare([](float x, float y, float z) { return CubePoint(x, y, z).face; });
    case Sampling::kAcrossFace:
      return rare([](float x, float y, float z) { return CubePoint(x, y, z).across; });
    case Sampling::kDownFace:
      return rare([](float x, float y, float z) { return CubePoint(x, y, z).down; });
    case Sampling::kLayerOfFace:
      return rare([](uint32_t layer, uint32_t face, Word axis) {
        return lesser<int64_t>(layer, Axis::in(axis).size / 6 - 1) * 6 + face;
      });
    case Sampling::kLevel:
      return rare(
          [](float detail, Word range) { return level_of(detail, std::bit_cast<LevelRange>(range)); });
    case Sampling::kFits:
      return common(
          [](int32_t at, Word axis, int64_t steps) { return at >= 0 && at + steps <= Axis::in(axis).size; });
    case Sampling::kClamped:
      return common([](int32_t at, Word axis, int64_t steps) {
        // A misaligned coordinate stays so.
        const int64_t last = (Axis::in(axis).size & -steps) - steps;
        return greater<int64_t>(lesser<int64_t>(at, last), 0) | (at & (steps - 1));
      });
    default:
      return common(
          [](Word address, uint32_t at, Word axis) { return address + at * Axis::in(axis).stride; });
  }
}

}  // namespace pixelrace::emu
