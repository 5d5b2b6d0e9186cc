#include "cuda/kernels/depth/launches.hpp"

#include <fmt/format.h>

namespace pixelrace {

void check_depth_entry_points(const emu::Module& module) {
  if (module.find(kDepthEntryPoints[0]) == nullptr)
    emu::refuse(0, "the zbuffer task needs a `__global__ void draw(Frame f)`");
  for (const std::string_view name : kDepthEntryPoints) {
    const emu::Program* program = module.find(name);
    if (program == nullptr) continue;
    program->require_runnable();
    if (program->parameters.size() != 1 || program->parameter_bytes != sizeof(DepthFrame))
      emu::refuse(0, fmt::format("in the zbuffer task, it must be `__global__ void {}(Frame f)`", name));
  }
}

void list_depth_launches(const emu::Module& module, const DepthFrame& frame, uint32_t block_threads,
                         std::vector<emu::Launch>& launches) {
  check_depth_entry_points(module);
  const auto* bytes = reinterpret_cast<const uint8_t*>(&frame);
  size_t count = 0;
  for (const std::string_view name : kDepthEntryPoints) {
    const emu::Program* program = module.find(name);
    const size_t threads = name == kDepthEntryPoints.back() ? frame.pixels : frame.n;
    if (program == nullptr || threads == 0) continue;
    emu::Launch& launch = count++ < launches.size() ? launches[count - 1] : launches.emplace_back();
    launch.program = program;
    launch.grid = static_cast<uint32_t>(blocks_for(threads, size_t{block_threads}));
    launch.block = block_threads;
    launch.arguments.assign(bytes, bytes + sizeof frame);
  }
  launches.resize(count);
}

}  // namespace pixelrace
