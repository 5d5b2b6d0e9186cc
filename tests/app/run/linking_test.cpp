// Device code that uses another file's, and what a program is told when it needs more than the runtime.
#include <fmt/format.h>

#include "app/run/toolkit.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using DeviceLinking = WithNvcc;

TEST_F(DeviceLinking, JoinsFilesFromAStaticLibrary) {
  write("shape.cuh", R"(#include <cstdio>
struct Shape { __device__ virtual int sides() { return 0; } };
extern __device__ int calls;
extern __constant__ int scale;
__device__ Shape* new_square();
template <class T> __device__ T twice(T n) { return n + n; }
)");
  write("square.cu", R"(#include "shape.cuh"
__device__ int calls;
__constant__ int scale;
static __device__ int own = 2;
struct Square : Shape { __device__ int sides() override { printf("square "); return twice(own); } };
__device__ Shape* new_square() { calls += 1; return new Square; }
)");
  write("main.cu", R"(#include "shape.cuh"
static __device__ int own = 100;
__global__ void show() { const int n = new_square()->sides(); printf("%d ", twice(n) * scale + own); }
int main(int threads, char**) {
  int number = 3;
  cudaMemcpyToSymbol(scale, &number, 4);
  show<<<1, threads>>>();
  cudaMemcpyFromSymbol(&number, own, 4);
  printf("%d\n", number);
})");
  write("Makefile", fmt::format(R"(program: main.o libshapes.a
	'{0}' -dlink $^ -o linked.o
	'{0}' --no-device-link main.o linked.o -L. -lshapes -o $@
libshapes.a: square.o
	ar rc $@ $^
%.o: %.cu
	'{0}' -dc $<
)",
                                find_nvcc().value().string()));
  const Checked alone = run_checked("-- sh -c 'make -s && ./program'"),
                racy = run_checked("-- ./program racing");
  EXPECT_EQ(alone.status, 0) << alone.err;
  EXPECT_EQ(alone.out, "square 124 100\n");
  EXPECT_EQ(racy.status, 3);
  EXPECT_NE(racy.err.find("calls on line 6 of square.cu"), std::string::npos) << racy.err;
}

TEST_F(DeviceLinking, RefusesKernelsThatLaunchKernelsAndTheDriver) {
  write("main.cu", R"(#include <dlfcn.h>
__global__ void child() {}
__global__ void parent() { child<<<1, 1>>>(); }
int main(int words, char**) {
  child<<<1, 1>>>();
  if (words == 1) parent<<<1, 1>>>();
  reinterpret_cast<int (*)(void*)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"))(nullptr);
})");
  for (const auto& [arguments, words] :
       {std::pair("", "Line 3 of main.cu: the machine lacks dynamic parallelism"),
        std::pair(" -- driver", "driver API, which the program uses on line 7")}) {
    const Checked checked = run_checked(std::string("main.cu -rdc=true") + arguments);
    EXPECT_EQ(checked.status, 1);
    EXPECT_EQ(checked.findings["launches"], 1);
    EXPECT_NE(checked.err.find(words), std::string::npos) << checked.err;
  }
}

}  // namespace
}  // namespace pixelrace
