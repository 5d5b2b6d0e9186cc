#include "cuda/device/cluster_drawer.hpp"

#include "cuda/tuned/draw_groups.cuh"
#include "cuda/tuned/seeds.cuh"

namespace pixelrace {

ClusterDrawer::ClusterDrawer(Backend& backend, const Stream& stream) : stream_(stream), scratch_(backend) {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, stream.device()),
        "counting multiprocessors");
  multiprocessors_ = count;
}

void ClusterDrawer::draw(const ClusterArrays& clusters, const Projection& projection, Cell* cells) {
  uint32_t* scratch = scratch_.reserve(kCounters + 2 * size_t{clusters.group_count});
  uint32_t* tickets = scratch + kCounters;
  const VisibleGroups visible{scratch, scratch + kDepthBins, scratch + kDepthBins + 1, tickets,
                              tickets + clusters.group_count};
  cudaStream_t stream = stream_.use();
  const unsigned group_blocks = blocks_for(greater(clusters.group_count, 1U), 256);
  const unsigned resident = multiprocessors_ * kBlocksPerMultiprocessor;

  check(cudaMemsetAsync(visible.bin_sizes, 0, kCounters * sizeof(uint32_t), stream), "clearing the counters");
  cull_groups<<<greater(group_blocks, resident), 256, 0, stream>>>(clusters, projection, visible, cells);
  list_groups<<<group_blocks, kDepthBins, 0, stream>>>(clusters.group_count, visible);
  draw_seeds<<<multiprocessors_ * 8, 256, 0, stream>>>(clusters, projection, visible, cells);
  const auto kernel = projection.orthographic ? draw_groups<true> : draw_groups<false>;
  kernel<<<resident, 32 * kWarpsPerBlock, 0, stream>>>(clusters, projection, visible, cells);
  check(cudaGetLastError(), "launching the cluster kernels");
}

}  // namespace pixelrace
