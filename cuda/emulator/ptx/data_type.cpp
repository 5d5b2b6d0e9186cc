#include "cuda/emulator/ptx/data_type.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pixelrace::emu {
namespace {

const DataType::Member* member_holding(const DataType& type, size_t offset, size_t count) {
  const auto found = std::ranges::find_if(type.members, [&](const DataType::Member& member) {
    return member.first_bit <= 8 * offset && 8 * (offset + count) <= member.first_bit + member.bits;
  });
  return found == type.members.end() || found->is_bit_field() ? nullptr : &*found;
}

bool is_vector(const DataType& type) {
  const std::vector<DataType::Member>& members = type.members;
  if (type.kind != DataType::Kind::kStruct || members.empty() || members.size() > 4) return false;
  for (size_t i = 0; i < members.size(); ++i) {
    const DataType& part = *members[i].type;
    if (members[i].name != std::string(1, "xyzw"[i]) || part.kind != DataType::Kind::kNumber ||
        part.scalar != members[0].type->scalar || part.bytes * members.size() != type.bytes)
      return false;
  }
  return true;
}

}  // namespace

Element DataType::element_at(size_t offset) const {
  if (is_scalar()) return {scalar};
  if (is_vector(*this)) return {members[0].type->scalar, static_cast<int>(members.size())};
  if (kind == Kind::kArray && target->bytes > 0) return target->element_at(offset % target->bytes);
  const Member* member = kind == Kind::kStruct ? member_holding(*this, offset, 1) : nullptr;
  return member != nullptr ? member->type->element_at(offset - member->first_bit / 8) : Element();
}

std::string DataType::path_to(size_t offset, size_t count) const {
  if (kind == Kind::kArray && target->bytes > 0)
    return fmt::format("[{}]{}", offset / target->bytes, target->path_to(offset % target->bytes, count));
  const Member* member = kind == Kind::kStruct ? member_holding(*this, offset, count) : nullptr;
  if (member == nullptr) return "";
  return (member->name.empty() ? "" : "." + member->name) +
         member->type->path_to(offset - member->first_bit / 8, count);
}

uint8_t DataType::value_bits(size_t offset, bool any_member) const {
  if (kind == Kind::kArray && target->bytes > 0)
    return target->value_bits(offset % target->bytes, any_member);
  if (kind == Kind::kUnion) {
    const auto uses_it = [&](const Member& member) { return 8 * offset + 8 <= member.bits; };
    return any_member || std::ranges::all_of(members, uses_it) ? UINT8_MAX : 0;
  }
  if (kind != Kind::kStruct) return UINT8_MAX;
  if (const Member* member = member_holding(*this, offset, 1))
    return member->type->value_bits(offset - member->first_bit / 8, any_member);
  unsigned bits = 0;
  for (const Member& member : members) {
    for (size_t bit = 0; bit < 8; ++bit)
      bits |= 8 * offset + bit - member.first_bit < member.bits ? 1U << bit : 0;
  }
  return static_cast<uint8_t>(bits);
}

}  // namespace pixelrace::emu
