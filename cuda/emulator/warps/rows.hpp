// A row has a word for each lane of a warp. All this is inline, so that it gets the vector instructions of
// its caller.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "cuda/base/vector_dispatch.hpp"
#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

struct alignas(64) LaneRow : std::array<Word, kLanes> {};

/// Gives each value a row in which all lanes have it.
inline void broadcast(std::span<const Word> values, std::vector<LaneRow>& rows) {
  rows.resize(values.size());
  for (size_t index = 0; index < values.size(); ++index) rows[index].fill(values[index]);
}

/// Gives all ones or zero, which is the form that vector instructions want.
inline Word mask_of(LaneMask lanes, int lane) { return -(Word{lanes} >> static_cast<Word>(lane) & 1); }

inline Word low_bytes(size_t count) { return ~Word{0} >> (64 - 8 * count); }

inline void blend(Word* row, const Word* values, LaneMask lanes) {
  PR_LANES_ARE_INDEPENDENT
  for (int lane = 0; lane < kLanes; ++lane) row[lane] ^= (row[lane] ^ values[lane]) & mask_of(lanes, lane);
}

#ifdef __x86_64__
/// No compiler finds these instructions by itself, and every branch and access waits for the answer.
PR_WITH_AVX512 inline LaneMask lanes_with_avx512(const Word* row, Word bits) {
  const __m512i wanted = _mm512_set1_epi64(static_cast<int64_t>(bits));
  LaneMask lanes = 0;
  for (int lane = 0; lane < kLanes; lane += 8)
    lanes |= LaneMask{_mm512_test_epi64_mask(_mm512_loadu_si512(row + lane), wanted)} << lane;
  return lanes;
}
#endif

/// Gives the lanes that have any of these bits.
inline LaneMask lanes_with(const Word* row, Word bits) {
#ifdef __x86_64__
  if (has_avx512()) return lanes_with_avx512(row, bits);
#endif
  Word lanes = 0;
  for (Word lane = 0; lane < kLanes; ++lane) lanes |= Word{(row[lane] & bits) != 0} << lane;
  return static_cast<LaneMask>(lanes);
}

inline LaneMask true_lanes(const Word* predicates) { return lanes_with(predicates, 1); }

/// Where the lanes of one access lie in their segment. The offset of any other lane means nothing.
struct LanePlaces {
  enum class Pattern : uint8_t { kScattered, kUniform, kConsecutive };

  LaneRow offsets;
  LaneMask lanes;
  /// Only a whole warp counts as consecutive.
  Pattern pattern;

  Word first() const { return offsets[std::countr_zero(lanes)]; }
  /// Gives the lanes whose offset is this much past that of the lane before them.
  LaneMask following(Word stride) const {
    Word found = 0;
    for (Word lane = 1; lane < kLanes; ++lane)
      found |= Word{offsets[lane] - offsets[lane - 1] == stride} << lane;
    return static_cast<LaneMask>(found) & lanes & lanes << 1;
  }
};

template <class T>
void unpack(Word* values, const uint8_t* bytes, int count) {
  PR_LANES_ARE_INDEPENDENT
  for (int lane = 0; lane < count; ++lane) {
    T value{};
    std::memcpy(&value, bytes + lane * sizeof value, sizeof value);
    values[lane] = word_of(value);
  }
}

template <class T>
void gather(Word* row, const uint8_t* data, const LanePlaces& places) {
  const auto at = [&](Word offset) {
    T value{};
    std::memcpy(&value, data + offset, sizeof value);
    return word_of(value);
  };
  const Word first = places.first();
  if (places.lanes != kAllLanes) {
    for_each_lane(places.lanes, [&](int lane) { row[lane] = at(places.offsets[lane]); });
  } else if (places.pattern == LanePlaces::Pattern::kUniform) {
    std::fill_n(row, kLanes, at(first));
  } else if (places.pattern == LanePlaces::Pattern::kConsecutive) {
    unpack<T>(row, data + first, kLanes);
  } else {
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; ++lane) row[lane] = at(places.offsets[lane]);
  }
}

inline void gather(Type type, Word* row, const uint8_t* data, const LanePlaces& places) {
  const bool is_signed = type.is_signed();
  if (type.bytes == 4)
    return is_signed ? gather<int32_t>(row, data, places) : gather<uint32_t>(row, data, places);
  if (type.bytes == 1)
    return is_signed ? gather<int8_t>(row, data, places) : gather<uint8_t>(row, data, places);
  if (type.bytes == 2)
    return is_signed ? gather<int16_t>(row, data, places) : gather<uint16_t>(row, data, places);
  gather<Word>(row, data, places);
}

}  // namespace pixelrace::emu
