// NVIDIA's libraries of headers do things that would be faults in a user's own code.
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using NvidiasHeaders = WithNvcc;

TEST_F(NvidiasHeaders, RaiseNoAlarm) {
  write("main.cu", R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
namespace cg = cooperative_groups;
__global__ void count(int* v) {
  v[threadIdx.x] = cg::reduce(cg::tiled_partition<64>(cg::this_thread_block()), int(threadIdx.x), cg::plus<int>());
}
int main() {
  thrust::device_vector<int> v(6000, 7), keys(3), sums(3);
  count<<<1, 128>>>(v.data().get());
  thrust::sort(v.begin(), v.end());
  thrust::reduce_by_key(v.begin(), v.end(), v.begin(), keys.begin(), sums.begin());
  const int kinds = thrust::unique(v.begin(), v.end()) - v.begin();
  printf("%d %d %d\n", kinds, int(keys[1]), int(sums[0]));
})");
  const Checked checked = run_checked("main.cu -arch=sm_80");
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(checked.out, "3 2016 41104\n");
}

}  // namespace
}  // namespace pixelrace
