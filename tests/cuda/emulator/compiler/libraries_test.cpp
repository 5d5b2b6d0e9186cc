// Kernels that include NVIDIA's libraries of headers. tests/corpus/programs has their results on a card.
#include "cuda/emulator/compiler/libraries.hpp"

#include "cuda/emulator/ptx/guards.hpp"
#include "cuda/emulator/ptx/narrow_float.hpp"
#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

class LibraryKernels : public NeedsCompiler {
 protected:
  void SetUp() override {
    NeedsCompiler::SetUp();
    if (!read_library_headers({"cuda_fp16.h", "mma.h", "cub/warp/warp_reduce.cuh"}, "").missing.empty())
      GTEST_SKIP() << "CUDA's headers are not installed";
  }

  /// The kernel has one warp. Gives the first element of its last buffer.
  double result_of(const std::string& text, const char* arguments, Type type) {
    KernelRequest request{.text = text, .grid = "1", .block = "32", .arguments = arguments};
    const ModulePtr module = compile({source_from(text), "", Build::kAsWritten}, progress_).module;
    return real_in(read_bytes(run_by_threads(launch_of(request, module)).back().data(), type.bytes), type);
  }
};

TEST_F(LibraryKernels, TakeHalvesAsNumbers) {
  EXPECT_EQ(result_of(R"(#include <cuda_bf16.h>
      #include <cuda_fp16.h>
      __global__ void k(nv_bfloat16 scale, half* a) { atomicAdd(a, a[1] * half(scale)); })",
                      "1.5,[0.25,-2]", kF16),
            -95.75);
}

TEST_F(LibraryKernels, ReduceWithCubAndWithGroups) {
  EXPECT_EQ(result_of(R"(#include <cooperative_groups.h>
      #include <cooperative_groups/reduce.h>
      #include <cub/warp/warp_reduce.cuh>
      namespace cg = cooperative_groups;
      __global__ void k(float* out) {
        __shared__ cub::WarpReduce<int>::TempStorage storage;
        const int eight = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), 1, cg::plus<int>());
        const int sum = cub::WarpReduce<int>(storage).Sum(int(threadIdx.x) * eight);
        if (threadIdx.x == 0) *out = sum;
      })",
                      "[0]", kF32),
            8 * 496);
}

TEST_F(LibraryKernels, MultiplyTilesWhenOptimisedToo) {
  const std::string text = R"(#include <cuda_pipeline.h>
      #include <mma.h>
      using namespace nvcuda::wmma;
      __global__ void k(const half* a, float* d) {
        extern __shared__ half much[];
        half* tile = much + 40000;
        __pipeline_memcpy_async(tile + 8 * threadIdx.x, a + 8 * threadIdx.x, 16);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        fragment<matrix_a, 16, 16, 16, half, row_major> left;
        fragment<matrix_b, 16, 16, 16, half, row_major> right;
        fragment<accumulator, 16, 16, 16, float> sum;
        fill_fragment(sum, 1);
        load_matrix_sync(left, tile, 16);
        load_matrix_sync(right, a, 16);
        mma_sync(sum, left, right, sum);
        store_matrix_sync(d, sum, 16, mem_row_major);
      })";
  KernelRequest request{.text = text, .grid = "1", .block = "32", .arguments = "[1,2]*128,[0]*256"};
  request.shared_bytes = 90'000;
  const Arrays left = run_in_warps(launch_of(request, module_of(text)));
  EXPECT_EQ(as<float>(read_bytes(left.back().data(), 4)), 1 + 8 * 3);
  EXPECT_EQ(as<float>(read_bytes(&left.back()[4 * 255], 4)), 1 + 2 * 8 * 3);
}

TEST_F(LibraryKernels, AreGuardedOrKeptFromTheGpu) {
  const auto guarded = [&](const std::string& line) {
    return with_guards(
        module_of("#include <mma.h>\nusing namespace nvcuda::wmma;\n__global__ void k(half* a) {\n" + line +
                  "\n}")
            ->ptx,
        0, 1);
  };
  EXPECT_NE(guarded("atomicAdd((half2*)a, half2(1, 2));").find("add.s64 %guard_last, %guard_at, 3;"),
            std::string::npos);
  expect_failure(
      [&] {
        guarded("fragment<accumulator, 16, 16, 16, half> c{}; store_matrix_sync(a, c, 16, mem_row_major);");
      },
      Verdict::kError, 4, "only on the emulator");
}

TEST_F(LibraryKernels, ReadNothingOutsideTheToolkit) {
  EXPECT_EQ(
      read_library_headers({"cub/block/../../../../version.json", "cub/block/../cub.cuh"}, "").missing.size(),
      2U);
}

}  // namespace
}  // namespace pixelrace::emu
