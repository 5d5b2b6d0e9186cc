#include "render/cpu/emulator_drawer.hpp"

#include "cuda/kernels/depth/launches.hpp"
#include "cuda/kernels/depth/sources.hpp"

namespace pixelrace {

std::string EmulatorDrawer::draw(Backend& memory, const DrawFragments& draw,
                                 std::span<const uint64_t> traced) {
  const emu::ModulePtr module = draw.test == kOwnTest ? draw.module : module_of(draw.test, memory.progress());
  const bool copies = !memory.abilities().works_in_host_memory();
  device_.reset();
  device_.load(module);
  DepthFrame frame = draw.frame;
  for (const FrameArray& array : kFrameArrays) {
    const std::span bytes(array.data(draw.frame), array.bytes(draw.frame));
    std::vector<uint8_t> copy(copies ? bytes.size() : 0);
    if (copies) memory.download(copy.data(), bytes.data(), bytes.size());
    array.allocate(device_, frame, std::move(copy), copies ? std::span<uint8_t>() : bytes);
  }

  executor_.printed.clear();
  executor_.thread_instructions = 0;
  traces_.clear();
  list_depth_launches(*module, frame, draw.block_size, launches_);
  for (size_t i = 0; i < launches_.size(); ++i) {
    const bool traces = !traced.empty() && launches_[i].program->name != kDepthEntryPoints.back();
    executor_.run(device_, launches_[i], draw.seed + (i << 60), memory.progress(),
                  traces ? traced : traced.first(0));
    if (traces) traces_.push_back(std::exchange(executor_.trace, {}));
  }

  for (const FrameArray& array : kFrameArrays) {
    if (!copies || array.is_input) continue;
    const emu::Allocation& result = device_.at(std::bit_cast<emu::Word>(array.data(frame)));
    memory.upload(array.data(draw.frame), result.storage.data(), result.storage.size());
  }
  return executor_.printed;
}

}  // namespace pixelrace
