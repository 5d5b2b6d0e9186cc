// A type of the user's CUDA source, as the compiler's debug information describes it.
#pragma once

#include <string>
#include <vector>

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

/// The type of what an allocation holds, which messages use to name its parts. A uchar3 is three kU8.
struct Element {
  Type type{Type::Kind::kBits, 0};
  int components = 1;

  bool is_known() const { return type.bytes > 0; }
  size_t bytes() const { return size_t{type.bytes} * components; }
};

struct DataType {
  /// `void` and functions are opaque. An enum is a number.
  enum class Kind : uint8_t { kOpaque, kNumber, kBool, kPointer, kArray, kStruct, kUnion };
  struct Member {
    /// A base class has no name.
    std::string name;
    const DataType* type;
    size_t first_bit, bits;

    bool is_bit_field() const { return bits != 8 * type->bytes || first_bit % 8 != 0; }
  };

  Kind kind = Kind::kOpaque;
  std::string name;
  size_t bytes = 0;
  /// A number, a bool or a pointer is held as this.
  Type scalar;
  /// A pointer points to this, and an array is made of these.
  const DataType* target = nullptr;
  std::vector<Member> members;

  bool is_scalar() const { return kind >= Kind::kNumber && kind <= Kind::kPointer; }
  /// An array has this many elements.
  size_t count() const { return target->bytes > 0 ? bytes / target->bytes : 0; }
  /// Gives the scalar, or the vector such as float4, that holds the byte at `offset`, if any does.
  Element element_at(size_t offset) const;
  /// Gives the way, such as "[2].pos.x", to the smallest part that holds `count` bytes from `offset` on.
  std::string path_to(size_t offset, size_t count) const;
  /// Gives the bits of that byte which are no padding. A union's bytes count if all its members use them, or
  /// with `any_member` always.
  uint8_t value_bits(size_t offset, bool any_member = false) const;
};

}  // namespace pixelrace::emu
