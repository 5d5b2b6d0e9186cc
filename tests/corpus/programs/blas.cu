// flags: -lcublas -lcurand
// The calls of cuBLAS and cuRAND. Small whole numbers give the same bytes in any order of summing.
#include <cublas_v2.h>
#include <curand.h>

#include "checksums.cuh"

constexpr cublasOperation_t kN = CUBLAS_OP_N, kT = CUBLAS_OP_T;
const float kZero = 0, kOne = 1, kTwo = 2;

cublasHandle_t new_handle() {
  cublasHandle_t made = nullptr;
  cublasCreate(&made);
  return made;
}

template <class T, class Gemm>
void try_gemm(Gemm gemm, const char* end = " ") {
  const cublasHandle_t handle = new_handle();
  const T alpha = 2.0F, beta = -1.0F;
  T *a = small_numbers<T>(300 * 300, 1), *b = small_numbers<T>(300 * 300, 2),
    *c = small_numbers<T>(4 * 7000, 3);
  for (int way = 0; way < 4; ++way)
    gemm(handle, way & 1 ? kT : kN, way & 2 ? kT : kN, 131, 43, sizeof(T) > 2 ? 270 : 30, &alpha, a, 280, b,
         290, &beta, c + way * 7000, 140);
  print_checksum(c, 4 * 7000, end);
  cublasDestroy(handle);
}
// right: 1d2d61cd 3d9e9259 29d96134
CASE(gemm) {
  try_gemm<float>(cublasSgemm);
  try_gemm<double>(cublasDgemm);
  try_gemm<half>(cublasHgemm, "\n");
}

template <class T, class Result, class Scale>
void try_mixed(cudaDataType input, cudaDataType result, cublasComputeType_t compute, const char* end = " ") {
  const Scale alpha = 3.0F, beta = 0.0F;
  Result* c = on_device<Result>(2 * 24 * 20);
  T *a = small_numbers<T>(2 * 32 * 24, 1), *b = small_numbers<T>(32 * 20, 2);
  cublasGemmEx(new_handle(), kT, kN, 24, 20, 32, &alpha, a, input, 32, b, input, 32, &beta, c, result, 24,
               compute, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
  cublasGemmStridedBatchedEx(new_handle(), kT, kN, 24, 10, 32, &alpha, a, input, 32, 32 * 24, b, input, 32, 0,
                             &beta, c + 480, result, 24, 240, 2, compute, CUBLAS_GEMM_DEFAULT);
  print_checksum(c, 2 * 24 * 20, end);
}
// right: 699c0007 8b96d621 58c6bc0a 699c0007 f6011320
CASE(gemm_of_mixed_types) {
  try_mixed<half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  try_mixed<half, half, half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  try_mixed<nv_bfloat16, nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  try_mixed<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  try_mixed<int8_t, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, "\n");
}

// right: 469cefc8
CASE(batches) {
  float *a = small_numbers<float>(300, 1), *b = small_numbers<float>(300, 2),
        *c = small_numbers<float>(600, 3);
  const cublasHandle_t handle = new_handle();
  cublasSgemmStridedBatched(handle, kN, kT, 9, 10, 8, &kTwo, a, 9, 100, b, 10, 90, &kOne, c, 10, 100, 3);
  cublasSgemmBatched(handle, kN, kN, 9, 10, 8, &kOne, uploaded<float*>({a + 100, a}), 9,
                     uploaded<float*>({b, b + 4}), 8, &kZero, uploaded<float*>({c + 500, c + 300}), 9, 2);
  print_checksum(c, 600);
}

// right: 810 3635 256.60 7 23 5272a46a
CASE(vectors) {
  float *x = small_numbers<float>(900, 1), *y = small_numbers<float>(900, 2), dot = 0, sum = 0, length = 0;
  const cublasHandle_t handle = new_handle();
  int largest = 0, least = 0;
  cublasSaxpy(handle, 300, &kTwo, x, 3, y, -2);
  cublasSscal(handle, 100, &kTwo, y, 5);
  cublasScopy(handle, 50, x, 1, y + 700, 2);
  cublasSswap(handle, 20, x + 100, 1, y + 800, 1);
  cublasSgemv(handle, kN, 20, 30, &kTwo, x, 25, x, 2, &kOne, y, 1);
  cublasSgemv(handle, kT, 20, 30, &kOne, x, 25, x, -1, &kZero, y + 100, 3);
  cublasSger(handle, 5, 6, &kTwo, x, 1, x + 9, 2, y + 200, 7);
  cublasSgeam(handle, kT, kN, 7, 9, &kTwo, x, 10, &kOne, x + 200, 8, y + 300, 7);
  cublasSgeam(handle, kT, kN, 7, 9, &kOne, x, 10, &kZero, nullptr, 7, y + 400, 7);
  cublasSdot(handle, 400, x, 1, y, 2, &dot);
  cublasSasum(handle, 900, y, 1, &sum);
  cublasSnrm2(handle, 900, y, 1, &length);
  cublasIsamax(handle, 900, y, 1, &largest);
  cublasIsamin(handle, 900, y, 1, &least);
  printf("%g %g %.2f %d %d ", dot, sum, length, largest, least);
  print_checksum(y, 900);
}

// right: 1 838 1257 2095 CUBLAS_STATUS_INVALID_VALUE, success
CASE(scalars_on_the_device) {
  double *x = small_numbers<double>(100), *dot = on_device<double>(1), back[6] = {};
  const double given[6] = {1, 2, 3, 4, 5, 6};
  const cublasHandle_t handle = new_handle();
  const cudaStream_t stream = new_stream();
  cudaStream_t known = nullptr;
  cublasSetStream(handle, stream);
  cublasGetStream(handle, &known);
  cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSetMatrix(2, 2, sizeof(double), given, 3, x, 4);
  cublasSetVectorAsync(3, sizeof(double), given, 2, x + 8, 1, stream);
  cublasDdot(handle, 100, x, 1, x, 1, dot);
  cublasDscal(handle, 100, dot, x, 1);
  cublasGetVector(2, sizeof(double), x + 1, 8, back, 1);
  cublasGetMatrix(2, 2, sizeof(double), x, 4, back + 2, 2);
  printf("%d %g %g %g %s, %s\n", known == stream, back[0], back[1], back[5],
         cublasGetStatusName(CUBLAS_STATUS_INVALID_VALUE), cublasGetStatusString(CUBLAS_STATUS_SUCCESS));
}

// right: 3b5e7982
CASE(in_a_graph) {
  float *a = small_numbers<float>(64, 1), *c = small_numbers<float>(64, 2);
  const cublasHandle_t handle = new_handle();
  const cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cublasSetStream(handle, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  cublasSgemm(handle, kN, kT, 8, 8, 8, &kOne, a, 8, a, 8, &kTwo, c, 8);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(ready, stream);
  print_checksum(c, 64);
}

curandGenerator_t new_generator(curandRngType_t kind = CURAND_RNG_PSEUDO_DEFAULT) {
  curandGenerator_t made = nullptr;
  curandCreateGenerator(&made, kind);
  kind < CURAND_RNG_QUASI_DEFAULT ? curandSetPseudoRandomGeneratorSeed(made, 1234)
                                  : curandSetQuasiRandomGeneratorDimensions(made, 2);
  return made;
}
// right: 2f4699f0 ee4a9c4e 3267477d 8753079b 12a5f574 3.876
CASE(generators) {
  float* x = on_device<float>(10000);
  for (const auto kind : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10,
                          CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_QUASI_SOBOL32}) {
    const curandGenerator_t generator = new_generator(kind);
    curandGenerate(generator, (unsigned*)x, 5000);
    curandGenerateUniform(generator, x + 5000, 5000);
    print_checksum(x, 10000, " ");
    curandDestroyGenerator(generator);
  }
  curandGenerateNormal(new_generator(), x, 10, 5, 2);
  printf("%.3f\n", fetched(x + 7));
}

// memory
CASE(too_many_numbers) {
  curandGenerateUniformDouble(new_generator(), (double*)on_device<float>(100), 100);  // <-
}

// api
CASE(leading_dimension_of_rows) {
  float *a = zeros<float>(8 * 4), *c = zeros<float>(8 * 8);
  cublasSgemm(new_handle(), kN, kN, 8, 8, 4, &kOne, a, 4, a, 4, &kZero, c, 8);  // <-
}

// api
CASE(destroyed_handle) {
  const cublasHandle_t handle = new_handle();
  cublasDestroy(handle);
  cublasSscal(handle, 8, &kTwo, zeros<float>(8), 1);  // <-
}

// memory
CASE(matrix_too_small) {
  float *a = zeros<float>(8 * 4), *c = zeros<float>(8 * 4);
  cublasSgemm(new_handle(), kN, kN, 8, 8, 4, &kOne, a, 8, a, 4, &kZero, c, 8);  // <-
}

// memory
CASE(vector_of_the_host) {
  float x[8] = {};
  cublasSaxpy(new_handle(), 8, &kOne, x, 1, zeros<float>(8), 1);  // <-
}

// memory
CASE(scalar_in_the_wrong_place) {
  float* x = zeros<float>(8);
  cublasSdot(new_handle(), 8, x, 1, x, 1, on_device<float>(1));  // <-
}

// uninitialised
CASE(adds_to_unwritten) {
  float *a = zeros<float>(8 * 8), *c = on_device<float>(8 * 8);
  cublasSgemm(new_handle(), kN, kN, 8, 8, 8, &kOne, a, 8, a, 8, &kOne, c, 8);  // <-
}

// race
CASE(result_in_place_of_an_input) {
  float* a = zeros<float>(8 * 8);
  cublasSgemm(new_handle(), kN, kN, 8, 8, 8, &kOne, a, 8, a, 8, &kZero, a, 8);  // <-
}

// race
CASE(handle_on_another_stream) {
  float* x = zeros<float>(64);
  const cublasHandle_t handle = new_handle();
  cublasSetStream(handle, new_stream());
  count_up<<<1, 64, 0, new_stream()>>>((int*)x, 0);
  cublasSscal(handle, 64, &kTwo, x, 1);  // <-
  cudaDeviceSynchronize();
}

// race
CASE(host_does_not_wait) {
  float* x = managed<float>(8);
  for (int i = 0; i < 8; ++i) x[i] = i;
  cublasSscal(new_handle(), 8, &kTwo, x, 1);  // <-
  printf("%g\n", x[3]);                       // <-
}
