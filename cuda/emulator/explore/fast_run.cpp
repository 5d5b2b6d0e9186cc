#include "cuda/emulator/explore/fast_run.hpp"

namespace pixelrace::emu {

std::vector<Region> regions_of(std::vector<Array>& arrays) {
  std::vector<Region> regions(arrays.size());
  std::ranges::transform(arrays, regions.begin(), region_of);
  return regions;
}

void run_fast(Problem& problem, WarpExecutor& machine, uint64_t seed, Progress& progress) {
  GlobalMemory memory;
  memory.reset(*problem.module);
  for (const Region& region : regions_of(problem.arrays)) memory.add(region);
  for (size_t i = 0; i < problem.launches.size(); ++i)
    machine.run(problem.launches[i], memory, seed + (i << 60), progress);
}

}  // namespace pixelrace::emu
