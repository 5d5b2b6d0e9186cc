// Makes an Operation of a lambda that is written for one thread.
#pragma once

#include "cuda/base/vector_dispatch.hpp"
#include "cuda/emulator/ptx/operations.hpp"

namespace pixelrace::emu {

/// Calls a lambda with as many of the operands as it takes, each as its own type.
template <class Lambda, class Result, class... Parameters>
Word call(Result (Lambda::* /*signature*/)(Parameters...) const, const std::array<Word, 3>& operands) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return word_of(Lambda()(as<Parameters>(operands[kIndex])...));
  }
  (std::index_sequence_for<Parameters...>());
}

template <class Lambda>
Word one(Word a, Word b, Word c) {
  return call(&Lambda::operator(), {a, b, c});
}

template <class Lambda>
void row(Word* result, const Word* a, const Word* b, const Word* c) {
  PR_LANES_ARE_INDEPENDENT
  for (int lane = 0; lane < kLanes; ++lane) result[lane] = one<Lambda>(a[lane], b[lane], c[lane]);
}

template <class Lambda>
PR_WITH_AVX2 void row_with_avx2(Word* result, const Word* a, const Word* b, const Word* c) {
  row<Lambda>(result, a, b, c);
}

template <class Lambda>
PR_WITH_AVX512 void row_with_avx512(Word* result, const Word* a, const Word* b, const Word* c) {
  row<Lambda>(result, a, b, c);
}

template <class Lambda, class Result, class... Parameters>
std::array<uint8_t, 3> sizes_in(Result (Lambda::* /*signature*/)(Parameters...) const) {
  return {sizeof(Parameters)...};
}

template <class Lambda>
Operation rare(Lambda /*lambda*/) {
  return {one<Lambda>, nullptr, sizes_in(&Lambda::operator())};
}

template <class Lambda>
Operation common(Lambda /*lambda*/) {
  return {one<Lambda>,
          has_avx512() ? row_with_avx512<Lambda>
          : has_avx2() ? row_with_avx2<Lambda>
                       : nullptr,
          sizes_in(&Lambda::operator())};
}

}  // namespace pixelrace::emu
