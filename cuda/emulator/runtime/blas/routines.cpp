// The routines of cuBLAS. Their parameters have the names of NVIDIA's reference.
#include <fmt/format.h>

#include "cuda/emulator/runtime/blas/operands.hpp"
#include "cuda/emulator/runtime/blas/product.hpp"

namespace pixelrace::emu {
namespace {

/// C = alpha * A * B + beta * C, where C has m rows and n columns.
struct Gemm {
  BlasArray a, b, c;
  bool is_a_transposed, is_b_transposed;
  size_t m, n;
  BlasScalar alpha, beta;

  template <class T>
  void compute(BlasRun& run) const {
    if (m == 0 || n == 0) return;
    const auto scale = static_cast<T>(run.read(alpha)), kept = static_cast<T>(run.read(beta));
    const bool multiplies = scale != 0 && a.length > 0 && a.count > 0;
    if (multiplies) {
      run.require_apart(c, a);
      run.require_apart(c, b);
    }
    std::vector<T> result = kept != 0 ? run.read<T>(c) : std::vector<T>();
    std::vector<T> product = multiplies
                                 ? MatrixProduct<T>::of({run.read<T>(a), m, is_a_transposed},
                                                        {run.read<T>(b), n, !is_b_transposed}, run.progress())
                                 : std::vector<T>(m * n);
    for (size_t i = 0; i < product.size(); ++i)
      product[i] = kept != 0 ? scale * product[i] + kept * result[i] : scale * product[i];
    run.write(c, std::move(product));
  }

  /// Whole numbers are exact in a double.
  void operator()(BlasRun& run) const {
    a.type == kF64 || c.type == kS32 ? compute<double>(run) : compute<float>(run);
  }
};

/// One matrix of each product in a batch.
struct GemmMatrix {
  Word address;
  Type type;
  int pitch;
  /// So many elements lie between the starts of two.
  int64_t stride = 0;
};

/// In a batch whose name has no "Strided", each address is that of a list of addresses.
void gemm_batch(ApiCall& call, Word handle, int transa, int transb, int m, int n, int k, Word alpha,
                GemmMatrix a, GemmMatrix b, Word beta, GemmMatrix c, Type scalar, int count) {
  BlasCall blas(call, handle);
  const bool turns_a = blas.is_transposed(transa), turns_b = blas.is_transposed(transb);
  const bool is_listed =
      call.name.find("Batched") != std::string::npos && call.name.find("Strided") == std::string::npos;
  const Gemm first{blas.matrix("A", a.address, a.type, turns_a ? k : m, turns_a ? m : k, a.pitch),
                   blas.matrix("B", b.address, b.type, turns_b ? n : k, turns_b ? k : n, b.pitch),
                   blas.matrix("C", c.address, c.type, m, n, c.pitch),
                   turns_a,
                   turns_b,
                   blas.size(m),
                   blas.size(n),
                   blas.scalar("alpha", alpha, scalar),
                   blas.scalar("beta", beta, scalar)};
  blas.enqueue([=, products = blas.size(count)](BlasRun& run) {
    const auto list = [&](const char* name, const GemmMatrix& matrix) {
      return run.read_pointers({name, matrix.address, kU64, is_listed ? products : 0});
    };
    const std::vector<Word> of_a = list("Aarray", a), of_b = list("Barray", b), of_c = list("Carray", c);
    for (size_t i = 0; i < products; ++i) {
      const auto address = [&](const GemmMatrix& matrix, const std::vector<Word>& listed) {
        return is_listed ? listed[i] : matrix.address + i * matrix.stride * matrix.type.bytes;
      };
      Gemm next = first;
      next.a.address = address(a, of_a);
      next.b.address = address(b, of_b);
      next.c.address = address(c, of_c);
      next(run);
    }
  });
}

/// A call that is no batch has no count.
int count_of(const ApiCall& call, int given) {
  return call.name.find("Batched") == std::string::npos ? 1 : given;
}

template <Type kType>
void gemm(ApiCall& call, Word handle, int transa, int transb, int m, int n, int k, Word alpha, Word a,
          int lda, Word b, int ldb, Word beta, Word c, int ldc, int count) {
  gemm_batch(call, handle, transa, transb, m, n, k, alpha, {a, kType, lda}, {b, kType, ldb}, beta,
             {c, kType, ldc}, kType, count_of(call, count));
}

template <Type kType>
void strided_gemm(ApiCall& call, Word handle, int transa, int transb, int m, int n, int k, Word alpha, Word a,
                  int lda, int64_t stride_a, Word b, int ldb, int64_t stride_b, Word beta, Word c, int ldc,
                  int64_t stride_c, int count) {
  gemm_batch(call, handle, transa, transb, m, n, k, alpha, {a, kType, lda, stride_a},
             {b, kType, ldb, stride_b}, beta, {c, kType, ldc, stride_c}, kType, count);
}

/// Takes a cudaDataType or a cublasComputeType_t, whose values differ.
Type type_of_code(ApiCall& call, int code) {
  constexpr Type kS8{Type::Kind::kSigned, 1};
  constexpr auto kTypes = std::to_array<std::pair<int, Type>>({{0, kF32},
                                                               {1, kF64},
                                                               {2, kF16},
                                                               {3, kS8},
                                                               {10, kS32},
                                                               {14, kBF16},
                                                               {64, kF16},
                                                               {65, kF16},
                                                               {68, kF32},
                                                               {69, kF32},
                                                               {70, kF64},
                                                               {71, kF64},
                                                               {72, kS32},
                                                               {73, kS32},
                                                               {74, kF32},
                                                               {75, kF32},
                                                               {77, kF32},
                                                               {78, kF32}});
  const auto* found = std::ranges::find(kTypes, code, &std::pair<int, Type>::first);
  if (found == kTypes.end()) call.lack(fmt::format("{} for the type {}", call.name, code));
  return found->second;
}

void mixed_gemm(ApiCall& call, Word handle, int transa, int transb, int m, int n, int k, Word alpha, Word a,
                int a_type, int lda, int64_t stride_a, Word b, int b_type, int ldb, int64_t stride_b,
                Word beta, Word c, int c_type, int ldc, int64_t stride_c, int count, int compute) {
  const Type input = type_of_code(call, a_type), result = type_of_code(call, c_type),
             scalar = type_of_code(call, compute);
  const bool fits = scalar == kS32   ? input.bytes == 1 && result == kS32
                    : scalar == kF32 ? input != kF64 && input != kS32 &&
                                           (result == kF32 || (result == input && input.is_float()))
                                     : input == scalar && result == scalar;
  if (a_type != b_type || !fits)
    call.misuse(Status::kNotSupported, "api", "is given types that cuBLAS does not multiply together",
                "A and B must have one type. CUBLAS_COMPUTE_32F takes floats, or narrower types, and gives "
                "the same or floats.");
  gemm_batch(call, handle, transa, transb, m, n, k, alpha, {a, input, lda, stride_a},
             {b, input, ldb, stride_b}, beta, {c, result, ldc, stride_c}, scalar, count);
}

/// After `ldc` come the count of a batch, if it is one, and then the type to compute in.
void unstrided_mixed_gemm(ApiCall& call, Word handle, int transa, int transb, int m, int n, int k, Word alpha,
                          Word a, int a_type, int lda, Word b, int b_type, int ldb, Word beta, Word c,
                          int c_type, int ldc, int next, int last) {
  const int compute = call.name == "cublasSgemmEx" ? 0 : call.name == "cublasGemmEx" ? next : last;
  mixed_gemm(call, handle, transa, transb, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c,
             c_type, ldc, 0, count_of(call, next), compute);
}

/// The routines that exist for T, which is float or double.
template <class T>
struct Routines {
  static constexpr Type kType = sizeof(T) == 4 ? kF32 : kF64;

  static BlasArray vector(const char* name, Word address, int count, int step) {
    return BlasCall::vector(name, address, kType, count, step);
  }

  static void require_steps(ApiCall& call, int incx, int incy) {
    if (incx == 0 || incy == 0)
      call.misuse(Status::kInvalidValue, "api", "is given a step of 0", "The step of a plain array is 1.");
  }

  static void gemv(ApiCall& call, Word handle, int trans, int m, int n, Word alpha, Word a, int lda, Word x,
                   int incx, Word beta, Word y, int incy) {
    BlasCall blas(call, handle);
    const bool turns = blas.is_transposed(trans);
    require_steps(call, incx, incy);
    blas.enqueue(Gemm{blas.matrix("A", a, kType, m, n, lda), vector("x", x, turns ? m : n, incx),
                      vector("y", y, turns ? n : m, incy), turns, false, blas.size(turns ? n : m),
                      m > 0 && n > 0 ? 1U : 0U, blas.scalar("alpha", alpha, kType),
                      blas.scalar("beta", beta, kType)});
  }

  static void ger(ApiCall& call, Word handle, int m, int n, Word alpha, Word x, int incx, Word y, int incy,
                  Word a, int lda) {
    BlasCall blas(call, handle);
    require_steps(call, incx, incy);
    blas.enqueue(Gemm{vector("x", x, m, incx),
                      vector("y", y, n, incy),
                      blas.matrix("A", a, kType, m, n, lda),
                      false,
                      false,
                      blas.size(m),
                      blas.size(n),
                      blas.scalar("alpha", alpha, kType),
                      {{}, 1}});
  }

  static void geam(ApiCall& call, Word handle, int transa, int transb, int m, int n, Word alpha, Word a,
                   int lda, Word beta, Word b, int ldb, Word c, int ldc) {
    BlasCall blas(call, handle);
    struct Term {
      BlasArray matrix;
      bool is_transposed;
      BlasScalar scale;
    };
    const auto term = [&](const char* name, Word address, int pitch, int operation, const BlasScalar& scale) {
      const bool turns = blas.is_transposed(operation);
      if (scale.value != 0 && address == c && (turns || pitch != ldc))
        call.misuse(Status::kInvalidValue, "api",
                    fmt::format("is to write C over {}, in another layout", name),
                    "Give the result a buffer of its own.");
      return Term{blas.matrix(name, address, kType, turns ? n : m, turns ? m : n, pitch), turns, scale};
    };
    const std::array terms{term("A", a, lda, transa, blas.scalar("alpha", alpha, kType)),
                           term("B", b, ldb, transb, blas.scalar("beta", beta, kType))};
    blas.enqueue([terms, result = blas.matrix("C", c, kType, m, n, ldc)](BlasRun& run) {
      std::vector<T> sums;
      for (const auto& [matrix, is_transposed, scalar] : terms) {
        const auto scale = static_cast<T>(run.read(scalar));
        const std::vector<T> values = scale != 0 ? run.read<T>(matrix) : std::vector<T>();
        sums.resize(result.length * result.count);
        for (size_t i = 0; i < values.size(); ++i)
          sums[i] += scale * values[is_transposed ? i % result.length * result.count + i / result.length : i];
      }
      run.write(result, std::move(sums));
    });
  }

  static void axpy(ApiCall& call, Word handle, int n, Word alpha, Word x, int incx, Word y, int incy) {
    BlasCall blas(call, handle);
    blas.enqueue([=, scalar = blas.scalar("alpha", alpha, kType)](BlasRun& run) {
      const auto scale = static_cast<T>(run.read(scalar));
      if (scale == 0) return;
      const std::vector<T> added = run.read<T>(vector("x", x, n, incx));
      std::vector<T> sums = run.read<T>(vector("y", y, n, incy));
      vectorised([&] {
        for (size_t i = 0; i < sums.size(); ++i) sums[i] = std::fma(scale, added[i], sums[i]);
      });
      run.write(vector("y", y, n, incy), std::move(sums));
    });
  }

  /// The routines of one vector do nothing unless its step is above 0.
  static BlasArray only_vector(Word x, int n, int incx) { return vector("x", x, incx > 0 ? n : 0, incx); }

  static void scal(ApiCall& call, Word handle, int n, Word alpha, Word x, int incx) {
    BlasCall blas(call, handle);
    blas.enqueue([=, scalar = blas.scalar("alpha", alpha, kType)](BlasRun& run) {
      const auto scale = static_cast<T>(run.read(scalar));
      std::vector<T> values = run.read<T>(only_vector(x, n, incx));
      for (T& value : values) value *= scale;
      run.write(only_vector(x, n, incx), std::move(values));
    });
  }

  static void copy_or_swap(ApiCall& call, Word handle, int n, Word x, int incx, Word y, int incy) {
    BlasCall(call, handle).enqueue([=, swaps = call.name.ends_with("swap")](BlasRun& run) {
      std::vector<T> values = run.read<T>(vector("x", x, n, incx));
      if (swaps) run.write(vector("x", x, n, incx), run.read<T>(vector("y", y, n, incy)));
      run.write(vector("y", y, n, incy), std::move(values));
    });
  }

  static void dot(ApiCall& call, Word handle, int n, Word x, int incx, Word y, int incy, Word result) {
    BlasCall(call, handle).enqueue(result, kType, [=](BlasRun& run) {
      const std::vector<T> left = run.read<T>(vector("x", x, n, incx)),
                           right = run.read<T>(vector("y", y, n, incy));
      double sum = 0;
      for (size_t i = 0; i < left.size(); ++i) sum += double{left[i]} * right[i];
      return sum;
    });
  }

  static void norm(ApiCall& call, Word handle, int n, Word x, int incx, Word result) {
    BlasCall(call, handle).enqueue(result, kType, [=, squares = call.name.ends_with("nrm2")](BlasRun& run) {
      // The square of a double may not fit in one.
      long double sum = 0;
      for (const long double value : run.read<T>(only_vector(x, n, incx)))
        sum += squares ? value * value : std::fabs(value);
      return static_cast<double>(squares ? std::sqrt(sum) : sum);
    });
  }

  /// The index counts from 1.
  static void extreme(ApiCall& call, Word handle, int n, Word x, int incx, Word result) {
    BlasCall(call, handle)
        .enqueue(result, kS32, [=, sign = call.name.ends_with("max") ? -1 : 1](BlasRun& run) {
          const std::vector<T> values = run.read<T>(only_vector(x, n, incx));
          const auto found =
              std::ranges::min_element(values, {}, [&](T value) { return sign * std::fabs(value); });
          return values.empty() ? 0.0 : static_cast<double>(found - values.begin() + 1);
        });
  }

  static void add_to(CallTable& table, char letter, char small_letter) {
    const auto add = [&](const char* name, auto function) {
      table.add(fmt::format("cublas{}{}", letter, name).c_str(), function);
    };
    add("gemv", gemv);
    add("ger", ger);
    add("geam", geam);
    add("axpy", axpy);
    add("scal", scal);
    add("copy", copy_or_swap);
    add("swap", copy_or_swap);
    add("dot", dot);
    add("nrm2", norm);
    add("asum", norm);
    for (const char* name : {"amax", "amin"})
      table.add(fmt::format("cublasI{}{}", small_letter, name).c_str(), extreme);
  }
};

template <Type kType>
void add_products(CallTable& table, const std::string& name) {
  table.add(name.c_str(), gemm<kType>);
  table.add((name + "Batched").c_str(), gemm<kType>);
  table.add((name + "StridedBatched").c_str(), strided_gemm<kType>);
}

}  // namespace

void add_blas_routines(CallTable& table) {
  Routines<float>::add_to(table, 'S', 's');
  Routines<double>::add_to(table, 'D', 'd');
  add_products<kF32>(table, "cublasSgemm");
  add_products<kF64>(table, "cublasDgemm");
  add_products<kF16>(table, "cublasHgemm");
  for (const char* name : {"cublasSgemmEx", "cublasGemmEx", "cublasGemmBatchedEx"})
    table.add(name, unstrided_mixed_gemm);
  table.add("cublasGemmStridedBatchedEx", mixed_gemm);
}

}  // namespace pixelrace::emu
