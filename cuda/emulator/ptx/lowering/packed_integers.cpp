// Arithmetic on the two or four whole numbers in one register, as `__vsadu4` and its kin do it.
#include "cuda/emulator/ptx/lowering/sequence.hpp"
#include "cuda/emulator/ptx/operation_forms.hpp"

namespace pixelrace::emu {
namespace {

class PackedIntegers : Sequence {
 public:
  PackedIntegers(Emitter& out, Opcode& opcode) : Sequence(out, opcode) {}

  /// Takes `add`, `min` and `max` of pairs.
  void lower_pair(Type type) {
    if (!op_.is({"add", "min", "max"})) op_.lacking();
    const bool is_rectified = op_.take("relu");
    const auto half = [&](Word start) {
      const Slot a = shifted_down(out_.read(op_[1]), start), b = shifted_down(out_.read(op_[2]), start);
      const Slot value = out_.compute(op_.name(), type, a, b);
      return is_rectified ? out_.compute("max", type, value, kZeroSlot) : value;
    };
    const Slot low = half(0);
    out_.assign(op_[0], inserted(half(16), low, 16, 16));
  }

  template <int kBits>
  void lower_distances() {
    for (int operand = 0; operand < 3; ++operand) {
      if (op_.take_type() != kU32) op_.lacking();
    }
    const Operation sum = common([](uint32_t a, uint32_t b, uint32_t total) {
      for (int start = 0; start < 32; start += kBits) total += distance_at(a, b, start, kBits);
      return total;
    });
    const Operation each = common([](uint32_t a, uint32_t b) {
      uint32_t all = 0;
      for (int start = 0; start < 32; start += kBits) all |= distance_at(a, b, start, kBits) << start;
      return all;
    });
    const Slot a = out_.read(op_[1]), b = out_.read(op_[2]), c = out_.read(op_[3]);
    out_.assign(op_[0], op_.take("add") ? out_.compute(sum, a, b, c) : out_.compute(each, a, b));
  }

 private:
  static uint32_t distance_at(uint32_t a, uint32_t b, int start, int bits) {
    const uint32_t mask = (1U << bits) - 1, left = a >> start & mask, right = b >> start & mask;
    return greater(left, right) - lesser(left, right);
  }
};

}  // namespace

bool lower_packed_integers(Emitter& out, Opcode& opcode) {
  if (const std::string_view pair = opcode.take({"s16x2", "u16x2"}); !pair.empty()) {
    PackedIntegers(out, opcode).lower_pair(type_named(pair.substr(0, 3)).value());
  } else if (opcode.is({"vabsdiff2"})) {
    PackedIntegers(out, opcode).lower_distances<16>();
  } else if (opcode.is({"vabsdiff4"})) {
    PackedIntegers(out, opcode).lower_distances<8>();
  } else {
    return false;
  }
  return true;
}

}  // namespace pixelrace::emu
