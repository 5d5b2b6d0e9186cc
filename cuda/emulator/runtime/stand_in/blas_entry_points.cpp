// The functions that a program finds in place of those of cuBLAS. All their arguments are whole numbers or
// pointers. Those that a call does not have are stray words of the caller's stack, which nothing looks at.
#include <cstddef>

#include "cuda/emulator/runtime/stand_in/blas_protocol.hpp"
#include "cuda/os/preload/preload.hpp"

namespace pixelrace::preload {
namespace {

int forward_to_blas(const char* name, const BlasArguments& arguments) {
  constexpr int kNotInitialised = 1;
  return is_forked()
             ? kNotInitialised
             : static_cast<int>(ask(name, {reinterpret_cast<uint64_t>(&arguments)}, present_stack())[0]);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
#define PIXELRACE_WORDS(T)                                                                                 \
  T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q, T r, T s, T t, T u, \
      T v, T w
#define PIXELRACE_BLAS(name)                                     \
  PIXELRACE_EXPORT int cublas##name(PIXELRACE_WORDS(uint64_t)) { \
    return forward_to_blas("cublas" #name, {PIXELRACE_WORDS()}); \
  }
#define PIXELRACE_SET_AND_GET(name) PIXELRACE_BLAS(Set##name) PIXELRACE_BLAS(Get##name)
#define PIXELRACE_SINGLE_AND_DOUBLE(name) PIXELRACE_BLAS(S##name) PIXELRACE_BLAS(D##name)
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

PIXELRACE_BLAS(Create_v2)
PIXELRACE_BLAS(Destroy_v2)
PIXELRACE_BLAS(GetVersion_v2)
PIXELRACE_BLAS(SetWorkspace_v2)
PIXELRACE_BLAS(SetAtomicsMode)
PIXELRACE_SET_AND_GET(Stream_v2)
PIXELRACE_SET_AND_GET(PointerMode_v2)
PIXELRACE_SET_AND_GET(MathMode)
PIXELRACE_SET_AND_GET(Vector)
PIXELRACE_SET_AND_GET(VectorAsync)
PIXELRACE_SET_AND_GET(Matrix)
PIXELRACE_SET_AND_GET(MatrixAsync)
PIXELRACE_SINGLE_AND_DOUBLE(axpy_v2)
PIXELRACE_SINGLE_AND_DOUBLE(scal_v2)
PIXELRACE_SINGLE_AND_DOUBLE(copy_v2)
PIXELRACE_SINGLE_AND_DOUBLE(swap_v2)
PIXELRACE_SINGLE_AND_DOUBLE(dot_v2)
PIXELRACE_SINGLE_AND_DOUBLE(nrm2_v2)
PIXELRACE_SINGLE_AND_DOUBLE(asum_v2)
PIXELRACE_SINGLE_AND_DOUBLE(gemv_v2)
PIXELRACE_SINGLE_AND_DOUBLE(ger_v2)
PIXELRACE_SINGLE_AND_DOUBLE(geam)
PIXELRACE_SINGLE_AND_DOUBLE(gemm_v2)
PIXELRACE_SINGLE_AND_DOUBLE(gemmBatched)
PIXELRACE_SINGLE_AND_DOUBLE(gemmStridedBatched)
PIXELRACE_BLAS(Isamax_v2)
PIXELRACE_BLAS(Idamax_v2)
PIXELRACE_BLAS(Isamin_v2)
PIXELRACE_BLAS(Idamin_v2)
PIXELRACE_BLAS(Hgemm)
PIXELRACE_BLAS(HgemmBatched)
PIXELRACE_BLAS(HgemmStridedBatched)
PIXELRACE_BLAS(SgemmEx)
PIXELRACE_BLAS(GemmEx)
PIXELRACE_BLAS(GemmBatchedEx)
PIXELRACE_BLAS(GemmStridedBatchedEx)

}  // namespace pixelrace::preload
