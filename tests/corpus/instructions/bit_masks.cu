// verdict: right
// launch: --grid 40 --block 40 --args zeros:12800
// bytes: exact
// Every start and width is tried, also past the end of the word. A prefetch changes nothing.

__global__ void masks(unsigned* out) {
  unsigned* own = out + 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  asm volatile("prefetch.global.L2 [%0];" : : "l"(own));
  asm("bmsk.clamp.b32 %0, %1, %2;" : "=r"(own[0]) : "r"(blockIdx.x), "r"(threadIdx.x));
  asm("bmsk.wrap.b32 %0, %1, %2;" : "=r"(own[1]) : "r"(blockIdx.x), "r"(threadIdx.x));
}
