// Which bits of a value no one has written, kept beside it as MemorySanitizer does.
#pragma once

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

struct Unwritten {
  Word bits = 0;
  /// The executor knows by this number where they came from. In memory that was never written it is 0.
  uint32_t origin = 0;
};

/// Each byte of memory has one of these: its unwritten bits, and above them their origin.
using ShadowByte = uint32_t;
constexpr ShadowByte kNeverWritten = 0xFF;
/// A GPU leaves memory and registers as it finds them, so here they start as something that is plainly no
/// result.
constexpr uint8_t kUnwrittenByte = 0xCD;
constexpr Word kUnwrittenWord = ~Word{0} / 0xFF * kUnwrittenByte;

/// The origin is that of the first byte with an unwritten bit.
inline Unwritten read_shadow(const ShadowByte* from, size_t count) {
  Unwritten found;
  for (size_t byte = count; byte-- > 0;) {
    if (from[byte] != 0) found = {found.bits | Word{from[byte] & 0xFF} << 8 * byte, from[byte] >> 8};
  }
  return found;
}

inline void write_shadow(ShadowByte* to, Unwritten value, size_t count) {
  for (size_t byte = 0; byte < count; ++byte) {
    const auto bits = static_cast<uint8_t>(value.bits >> 8 * byte);
    to[byte] = bits == 0 ? 0 : value.origin << 8 | bits;
  }
}

}  // namespace pixelrace::emu
