// Code as written takes three instructions for each index of an array, and a copy for each variable that a
// loop changes. Joining them makes an inner loop about a third shorter.
#include "cuda/emulator/ptx/operation_forms.hpp"
#include "cuda/emulator/ptx/passes/draft.hpp"

namespace pixelrace::emu {
namespace {

/// Gives index * size + base, for an index of 32 bits.
template <class Index, class Long>
Operation indexing() {
  Operation made =
      common([](Index index, Index size, Word base) { return base + static_cast<Word>(Long{index} * size); });
  made.spread = Spread::kProduct;
  return made;
}

class Fuser {
 public:
  explicit Fuser(Draft& draft)
      : draft_(draft),
        code_(draft.program.code),
        writes_(draft.count_writes()),
        uses_(draft.program.registers),
        is_target_(code_.size() + 1),
        is_dropped_(code_.size()) {
    for (Instruction& in : code_) {
      if (in.op == Op::kBranch) is_target_[in.target] = true;
      for (const Slot* source : sources_of(in)) {
        if (is_register(*source)) ++uses_[*source].reads;
      }
    }
  }

  void run() {
    for (size_t at = code_.size(); at-- > 0;) {
      const Instruction& in = code_[at];
      if (in.is_access()) note_address(in.a);
      if (is_dropped_[at] || in.op != Op::kCompute) continue;
      if (does(in, move_) && in.operation.spread == Spread::kMovesOne) {
        absorb_copy(at);
      } else if (does(in, add_) && uses_[in.d].addresses == uses_[in.d].reads) {
        note_address(in.a);
        fuse_index(at);
      }
    }
    draft_.drop(is_dropped_);
  }

 private:
  /// So many of a register's reads only make addresses.
  struct Uses {
    int reads = 0, addresses = 0;
  };
  static constexpr size_t kFurthestCopy = 32;

  static bool does(const Instruction& in, const Operation& operation) {
    return in.op == Op::kCompute && in.operation.one == operation.one;
  }
  void note_address(Slot slot) {
    if (is_register(slot)) ++uses_[slot].addresses;
  }
  bool is_temporary(Slot slot) const {
    return is_register(slot) && writes_[slot] == 1 && uses_[slot].reads == 1;
  }
  /// Says whether the instruction before this one makes the temporary, and is the only way to it.
  bool comes_from_previous(size_t at, Slot slot) const {
    return at > 0 && !is_target_[at] && is_temporary(slot) && code_[at - 1].d == slot;
  }

  /// The joined operation follows unwritten bits less exactly, which cannot matter to an address.
  void fuse_index(size_t at) {
    Instruction& sum = code_[at];
    if (!comes_from_previous(at, sum.b) || !comes_from_previous(at - 1, code_[at - 1].a)) return;
    const Instruction &scaling = code_[at - 1], &widening = code_[at - 2];
    const Word factor = draft_.value_of(scaling.b).value_or(UINT32_MAX);
    const Word size = does(scaling, shift_) && factor < 31 ? Word{1} << factor
                      : does(scaling, multiply_)           ? factor
                                                           : UINT32_MAX;
    const bool is_signed = does(widening, extend_signed_);
    if (size > INT32_MAX || (!is_signed && !does(widening, extend_))) return;
    sum.c = std::exchange(sum.a, widening.a);
    sum.b = draft_.constant(size);
    sum.operation = is_signed ? indexing<int32_t, int64_t>() : indexing<uint32_t, uint64_t>();
    is_dropped_[at - 1] = is_dropped_[at - 2] = true;
  }

  /// Lets the arithmetic that makes a temporary put it straight where it is copied to.
  void absorb_copy(size_t at) {
    const Instruction& copy = code_[at];
    if (!is_temporary(copy.a)) return;
    for (size_t before = at; !is_target_[before] && before > 0 && at - before < kFurthestCopy;) {
      Instruction& in = code_[--before];
      if (is_dropped_[before]) continue;
      if (in.op != Op::kCompute) return;
      if (in.d == copy.a) {
        in.d = copy.d;
        is_dropped_[at] = true;
        return;
      }
      if (in.d == copy.d || in.a == copy.d || in.b == copy.d || in.c == copy.d) return;
    }
  }

  const Operation move_ = find_operation("mov", kU64), add_ = find_operation("add", kS64),
                  shift_ = find_operation("shl", kU64), multiply_ = find_operation("mul.lo", kS64),
                  extend_ = find_operation("extend", kU32), extend_signed_ = find_operation("extend", kS32);
  Draft& draft_;
  std::vector<Instruction>& code_;
  std::vector<int> writes_;
  std::vector<Uses> uses_;
  std::vector<bool> is_target_, is_dropped_;
};

}  // namespace

void fuse(Draft& draft) { Fuser(draft).run(); }

}  // namespace pixelrace::emu
