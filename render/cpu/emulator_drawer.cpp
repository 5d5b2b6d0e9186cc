#include "render/cpu/emulator_drawer.hpp"

#include "cuda/kernels/depth/addresses.hpp"
#include "cuda/kernels/depth/sources.hpp"

namespace pixelrace {

std::string EmulatorDrawer::draw(Backend& memory, const DrawFragments& draw,
                                 std::span<const uint64_t> traced) {
  using emu::zbuffer::Buffer;
  const emu::ModulePtr built_in =
      draw.test == kOwnTest ? nullptr : compile_depth_test(source_of(draw.test), memory.progress()).module;
  const emu::Module& module = built_in != nullptr ? *built_in : *draw.module;
  const bool copies = !memory.abilities().works_in_host_memory();
  global_.reset(module);
  copies_.clear();
  const emu::zbuffer::Frame frame =
      frame_with_addresses(draw.frame, [&](const Buffer& buffer, uint8_t* data, size_t bytes) {
        if (copies) memory.download(copies_.emplace_back(bytes).data(), data, bytes);
        return global_.add(
            {buffer.name, copies ? copies_.back().data() : data, bytes, buffer.element, buffer.is_input});
      });

  machine_.printed.clear();
  machine_.thread_instructions = 0;
  traces_.clear();
  emu::zbuffer::list_launches(module, frame, draw.block_size, launches_);
  for (size_t i = 0; i < launches_.size(); ++i) {
    const bool follows = !traced.empty() && emu::zbuffer::takes_fragments(launches_[i]);
    machine_.run(launches_[i], global_, draw.seed + (i << 60), memory.progress(),
                 follows ? traced : traced.first(0));
    if (follows) traces_.push_back(std::exchange(machine_.trace, {}));
  }

  if (copies) {
    auto copy = copies_.begin();
    frame_with_addresses(draw.frame, [&](const Buffer& buffer, uint8_t* data, size_t bytes) {
      if (!buffer.is_input) memory.upload(data, copy->data(), bytes);
      ++copy;
      return emu::Word{0};
    });
  }
  return machine_.printed;
}

}  // namespace pixelrace
