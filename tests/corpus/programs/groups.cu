// Cooperative groups, from tiles to the whole grid.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "checksums.cuh"

namespace cg = cooperative_groups;

template <class Kernel, class... Arguments>
cudaError_t cooperate(Kernel kernel, int blocks, int threads, Arguments... arguments) {
  void* addresses[] = {&arguments...};
  return cudaLaunchCooperativeKernel(kernel, blocks, threads, addresses);
}

template <class Group>
__device__ int collectives(const Group& group, int value) {
  const int sum = cg::reduce(group, value, cg::plus<int>()),
            most = cg::reduce(group, value, cg::greater<int>());
  return sum + 3 * most + 5 * cg::inclusive_scan(group, value) + 7 * cg::exclusive_scan(group, value) +
         11 * group.shfl(value, 0) + 13 * group.any(value > 90) + 17 * group.thread_rank();
}

template <int kSize>
__global__ void in_tiles(int* v) {
  __shared__ cg::block_tile_memory<256> memory;
  v[threadIdx.x] =
      collectives(cg::tiled_partition<kSize>(cg::this_thread_block(memory)), scrambled(threadIdx.x) % 100);
}
// right: 237d0c9e
CASE(tiles_within_a_warp) {
  int* v = on_device<int>(256);
  in_tiles<8><<<1, 256>>>(v);
  print_checksum(v, 256);
}

// right: 56052f5a
CASE(tiles_of_several_warps) {
  int* v = on_device<int>(256);
  in_tiles<128><<<1, 256>>>(v);
  print_checksum(v, 256);
}

__global__ void by_label(int* v) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int value = scrambled(threadIdx.x) % 100;
  const cg::coalesced_group half = cg::binary_partition(warp, value < 40);
  v[threadIdx.x] =
      collectives(cg::labeled_partition(warp, value % 3), value) + half.size() + half.ballot(value & 1);
}
// right: b71365ed
CASE(partitions_by_label) {
  int* v = on_device<int>(64);
  by_label<<<1, 64>>>(v);
  print_checksum(v, 64);
}

__global__ void append_odd(int* count, int* list) {
  if (threadIdx.x % 2 == 0) return;
  const cg::coalesced_group active = cg::coalesced_threads();
  int first = 0;
  if (active.thread_rank() == 0) first = atomicAdd(count, active.size());
  list[active.shfl(first, 0) + active.thread_rank()] = threadIdx.x;
}
// right: 100 5000
CASE(one_atomic_for_the_active_lanes) {
  int *count = zeros<int>(1), *list = managed<int>(100), sum = 0;
  append_odd<<<2, 100>>>(count, list);
  printf("%d ", fetched(count));
  for (int i = 0; i < 100; ++i) sum += list[i];
  printf("%d\n", sum);
}

__global__ void pass_on(int* v, unsigned size, unsigned reach) {
  __shared__ int shared[64];
  const cg::thread_group tile = cg::tiled_partition(cg::this_thread_block(), size);
  shared[threadIdx.x] = threadIdx.x;  // <-
  tile.sync();
  v[threadIdx.x] = shared[threadIdx.x ^ reach];  // <-
}
// race
CASE(sync_of_too_small_a_tile) { pass_on<<<1, 64>>>(on_device<int>(64), 8, 8); }

// right: 7
CASE(tile_whose_size_is_a_variable) {
  int* v = on_device<int>(64);
  pass_on<<<1, 64>>>(v, 8, 7);
  printf("%d\n", fetched(v));
}

__global__ void rotate(int* v, int rounds, bool waits_twice) {
  const cg::grid_group grid = cg::this_grid();
  for (int round = 0; round < rounds; ++round) {
    const int next = v[(grid.thread_rank() + 40) % grid.size()];  // <-
    if (waits_twice) grid.sync();
    v[grid.thread_rank()] = next + 1;  // <-
    cg::sync(grid);
  }
}
int* ramp() {
  return table_of<int>(256, [](uint32_t i) { return i; });
}
// race
CASE(grid_sync_that_is_missing) { cooperate(rotate, 4, 64, ramp(), 2, false); }

// right: 154
CASE(rounds_with_a_grid_sync) {
  int* v = ramp();
  for (int time = 0; time < 2; ++time) cooperate(rotate, 4, 64, v, 5, true);
  printf("%d\n", fetched(v));
}

// right: 82
CASE(cooperative_attribute_in_a_graph) {
  int* v = ramp();
  cudaLaunchAttribute attribute{cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  const cudaLaunchConfig_t configuration{8, 32, 0, new_stream(), &attribute, 1};
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(configuration.stream, cudaStreamCaptureModeGlobal);
  cudaLaunchKernelEx(&configuration, rotate, v, 1, true);
  cudaStreamEndCapture(configuration.stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int time = 0; time < 2; ++time) cudaGraphLaunch(executable, nullptr);
  printf("%d\n", fetched(v));
}

__global__ void sum_of_blocks(int* parts, int* total, unsigned blocks_that_wait) {
  const cg::grid_group grid = cg::this_grid();
  if (threadIdx.x == 0) parts[blockIdx.x] = 1;
  if (blockIdx.x >= blocks_that_wait) return;
  grid.sync();  // <-
  for (unsigned i = 0; grid.thread_rank() == 0 && i < gridDim.x; ++i) *total += parts[i];
}
// hang
CASE(block_that_skips_the_grid_sync) {
  cooperate(sum_of_blocks, 4, 32, on_device<int>(4), zeros<int>(1), 3);
  cudaDeviceSynchronize();
}

// sync
CASE(grid_sync_in_an_ordinary_launch) { sum_of_blocks<<<4, 32>>>(on_device<int>(4), zeros<int>(1), 4); }

// right: too many blocks in cooperative launch 0 1
CASE(as_many_blocks_as_the_card_holds) {
  int each = 0, processors = 0, *total = zeros<int>(1);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, sum_of_blocks, 128, 0);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  const int blocks = each * processors;
  int* parts = on_device<int>(blocks);
  printf("%s ", cudaGetErrorString(cooperate(sum_of_blocks, blocks + 1, 128, parts, total, blocks + 1)));
  printf("%d ", cooperate(sum_of_blocks, blocks, 128, parts, total, blocks));
  printf("%d\n", fetched(total) == blocks);
}

// right: 3 5
CASE(grids_in_two_streams) {
  int *totals = zeros<int>(2), *parts = on_device<int>(16);
  for (int i = 0; i < 2; ++i) {
    int *own_parts = parts + 8 * i, *total = totals + i, blocks = 3 + 2 * i;
    void* arguments[] = {&own_parts, &total, &blocks};
    cudaLaunchCooperativeKernel(sum_of_blocks, blocks, 32, arguments, 0, new_stream());
  }
  printf("%d %d\n", fetched(totals), fetched(totals + 1));
}

__global__ void number_threads(int* v) {
  const cg::grid_group grid = cg::this_grid();
  v[grid.thread_rank()] = grid.size() + grid.block_rank() + grid.is_valid();
}
// right: 101
CASE(grid_that_only_numbers_its_threads) {
  int* v = on_device<int>(96);
  number_threads<<<dim3(3, 2), dim3(4, 4)>>>(v);
  printf("%d\n", fetched(v + 95));
}

__global__ void arrive_early(int* v, bool is_late) {
  const cg::grid_group grid = cg::this_grid();
  if (!is_late) v[grid.thread_rank()] = 7;
  auto token = grid.barrier_arrive();
  if (is_late) v[grid.thread_rank()] = 7;  // <-
  grid.barrier_wait(std::move(token));
  v[64 + grid.thread_rank()] = v[63 - grid.thread_rank()];  // <-
}
// race
CASE(write_between_arriving_and_waiting) { cooperate(arrive_early, 2, 32, zeros<int>(128), true); }

// right: 7
CASE(arriving_and_then_waiting) {
  int* v = zeros<int>(128);
  cooperate(arrive_early, 2, 32, v, false);
  printf("%d\n", fetched(v + 64));
}
