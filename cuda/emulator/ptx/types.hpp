// PTX's scalar types, and how their values sit in a register.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "cuda/base/basics.hpp"

namespace pixelrace::emu {

/// A register is a word, of which only as many low bits count as the reader's type has. A predicate has one.
using Word = uint64_t;

constexpr int kLanes = 32;
/// A bit for each lane of a warp.
using LaneMask = uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask first_lanes(size_t count) { return count < kLanes ? (1U << count) - 1 : kAllLanes; }

template <class Visit>
void for_each_lane(LaneMask lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

struct Type {
  enum class Kind : uint8_t { kBits, kUnsigned, kSigned, kFloat, kPredicate, kBfloat };
  Kind kind = Kind::kBits;
  uint8_t bytes = 8;

  bool is_float() const { return kind == Kind::kFloat || kind == Kind::kBfloat; }
  bool is_signed() const { return kind == Kind::kSigned; }
  int bits() const { return 8 * bytes; }
  bool operator==(const Type&) const = default;
};

constexpr Type kU8{Type::Kind::kUnsigned, 1}, kU32{Type::Kind::kUnsigned, 4}, kU64{Type::Kind::kUnsigned, 8},
    kS32{Type::Kind::kSigned, 4}, kS64{Type::Kind::kSigned, 8}, kF32{Type::Kind::kFloat, 4},
    kF64{Type::Kind::kFloat, 8}, kPredicate{Type::Kind::kPredicate, 4};
/// Only data has these types. Instructions on them move plain bits.
constexpr Type kF16{Type::Kind::kFloat, 2}, kBF16{Type::Kind::kBfloat, 2};

/// Reads a name such as "s32". Gives nothing for other words, and for floats of fewer than 32 bits.
inline std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") return kPredicate;
  const size_t kind = name.empty() ? name.npos : std::string_view("busf").find(name[0]);
  if (kind == name.npos) return std::nullopt;
  const std::string_view bits = name.substr(1);
  const uint8_t bytes = bits == "8" ? 1 : bits == "16" ? 2 : bits == "32" ? 4 : bits == "64" ? 8 : 0;
  const Type type{static_cast<Type::Kind>(kind), bytes};
  return bytes >= (type.is_float() ? 4 : 1) ? std::optional(type) : std::nullopt;
}

template <class T>
T as(Word word) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(word));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(word);
  } else {
    return static_cast<T>(word);
  }
}

/// Signed values are extended.
template <class T>
Word word_of(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<Word>(value);
  } else {
    return static_cast<Word>(value);  // NOLINT(bugprone-signed-char-misuse)
  }
}

/// Extends the value of `type` in `word` to all 64 bits.
inline Word extended(Word word, Type type) {
  const int spare = 64 - type.bits();
  return type.is_signed() ? static_cast<Word>(static_cast<int64_t>(word << spare) >> spare)
                          : word << spare >> spare;
}

/// Clears the bits above those of `type`, whatever its sign.
inline Word bits_that_count(Word word, Type type) { return extended(word, {Type::Kind::kBits, type.bytes}); }

inline Word read_bytes(const uint8_t* from, size_t count) {
  // Each size is its own instruction, where one memcpy of `count` would be a call.
  const auto read = [from](auto value) -> Word {
    std::memcpy(&value, from, sizeof value);
    return value;
  };
  return count == 4 ? read(uint32_t{}) : count == 8 ? read(Word{}) : count == 2 ? read(uint16_t{}) : *from;
}

inline void write_bytes(uint8_t* to, Word value, size_t count) {
  if (count == 4) return void(std::memcpy(to, &value, 4));
  if (count == 8) return void(std::memcpy(to, &value, 8));
  if (count == 2) return void(std::memcpy(to, &value, 2));
  *to = static_cast<uint8_t>(value);
}

constexpr size_t rounded_up(size_t size, size_t multiple) { return blocks_for(size, multiple) * multiple; }

}  // namespace pixelrace::emu
