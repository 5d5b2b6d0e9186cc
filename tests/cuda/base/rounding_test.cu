// The device's short cuts against correctly rounded results, for every float in their stated ranges.
#include <gtest/gtest.h>

#include "cuda/device/buffer.hpp"
#include "cuda/device/gpu.hpp"
#include "cuda/device/runtime.hpp"

namespace pixelrace {
namespace {

struct Reciprocal {
  __device__ bool operator()(float x) const { return reciprocal(x) == __fdiv_rn(1.0F, x); }
};
struct SquareRoot {
  __device__ bool operator()(float x) const { return square_root(x) == __fsqrt_rn(x); }
};
struct Floor {
  __device__ bool operator()(float x) const {
    return floor_to_int(x) == __float2int_rd(x) && floor_to_int(-x) == __float2int_rd(-x);
  }
};

struct Verdict {
  uint32_t checked, wrong, largest_wrong;
};

template <class IsRight>
__global__ void check_floats(uint32_t first, uint32_t last, Verdict* verdict) {
  Verdict mine{};
  for (uint32_t bits = first + blockIdx.x * blockDim.x + threadIdx.x; bits <= last;
       bits += gridDim.x * blockDim.x) {
    ++mine.checked;
    if (IsRight{}(float_of(bits))) continue;
    ++mine.wrong;
    mine.largest_wrong = bits;
  }
  atomicAdd(&verdict->checked, mine.checked);
  atomicAdd(&verdict->wrong, mine.wrong);
  atomicMax(&verdict->largest_wrong, mine.largest_wrong);
}

template <class IsRight>
void expect_right_between(float low, float high) {
  const std::string problem = query_gpu().problem;
  if (!problem.empty()) GTEST_SKIP() << problem;
  const std::unique_ptr<Backend> backend = make_cuda_backend();
  Buffer<Verdict> buffer(*backend);
  buffer.filled(1, 0);
  backend->finish();
  check_floats<IsRight><<<1024, 256>>>(bits_of(low), bits_of(high), buffer.data());
  check(cudaGetLastError(), "launching the rounding check");
  check(cudaDeviceSynchronize(), "running the rounding check");
  Verdict verdict{};
  backend->download(&verdict, buffer.data(), sizeof verdict);
  EXPECT_EQ(verdict.checked, bits_of(high) - bits_of(low) + 1);
  EXPECT_EQ(verdict.wrong, 0U) << "the largest has the bits " << std::hex << verdict.largest_wrong;
}

TEST(Rounding, cuda_reciprocal_is_correctly_rounded) {
  expect_right_between<Reciprocal>(kNearestDepth, kFarthestDepth);
}

TEST(Rounding, cuda_square_root_is_correctly_rounded) { expect_right_between<SquareRoot>(1e-30F, 1e30F); }

TEST(Rounding, cuda_floor_is_exact) { expect_right_between<Floor>(0, std::nextafter(0x1p22F, 0.0F)); }

}  // namespace
}  // namespace pixelrace
