#include "cuda/emulator/device/launch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pixelrace::emu {

uint32_t Dimensions::coordinate(uint64_t index, int axis) const {
  if (sides[1] == 1 && sides[2] == 1) return axis == 0 ? static_cast<uint32_t>(index) : 0;
  for (int lower = 0; lower < axis; ++lower) index /= sides[lower];
  return static_cast<uint32_t>(index % sides[axis]);
}

std::string Dimensions::place_of(uint64_t index) const {
  if (sides[2] > 1)
    return fmt::format("({}, {}, {})", coordinate(index, 0), coordinate(index, 1), coordinate(index, 2));
  if (sides[1] > 1) return fmt::format("({}, {})", coordinate(index, 0), coordinate(index, 1));
  return std::to_string(index);
}

uint64_t Launch::most_resident_blocks() const {
  return kMaxMultiprocessors *
         std::min({kMaxResidentBlocks, kMaxResidentWarps / blocks_for(block.count(), uint64_t{kLanes}),
                   kMaxResidentSharedBytes / std::max<uint64_t>(shared_bytes(), 1)});
}

void Launch::check(size_t most_shared_bytes) const {
  program->require_runnable();
  if (block.count() < 1 ||
      std::max<uint64_t>(block.count(), std::ranges::max(block.sides)) > kMaxBlockThreads ||
      block.sides[2] > 64)
    refuse(0, fmt::format("a block must have 1 to {} threads, and at most 64 along z", kMaxBlockThreads));
  if (program->most_threads > 0 && block.count() > program->most_threads)
    refuse(0, fmt::format("a block of {} threads is past the {} that the __launch_bounds__ of {} allow, so a "
                          "card refuses the launch",
                          block.count(), program->most_threads, program->name));
  if (grid.count() < 1 || grid.sides[0] > INT32_MAX || grid.sides[1] > 65535 || grid.sides[2] > 65535)
    refuse(0, "a grid must have a block or more, fewer than 2^31 along x, and at most 65535 along y and z");
  if (std::max(shared_bytes() - program->reserved_shared_bytes, dynamic_shared_bytes) > most_shared_bytes)
    refuse(0, fmt::format("a block's shared memory is past the limit of {} KiB", most_shared_bytes >> 10));
  if (arguments.size() != program->parameter_bytes)
    refuse(0, fmt::format("the kernel {} takes other parameters than it is given", program->name));
}

Word Launch::value_of(const Special& special, uint64_t block_index, uint32_t thread_in_block) const {
  const uint32_t lane = thread_in_block % kLanes;
  switch (special.kind) {
    case Special::Kind::kThreadIndex:
      return block.coordinate(thread_in_block, special.axis);
    case Special::Kind::kBlockIndex:
      return grid.coordinate(block_index, special.axis);
    case Special::Kind::kLane:
      return lane;
    case Special::Kind::kWarp:
      return thread_in_block / kLanes;
    case Special::Kind::kOwnLane:
      return Word{1} << lane;
    case Special::Kind::kLowerLanes:
      return (Word{1} << lane) - 1;
    default:
      return 0;
  }
}

std::string Launch::name_of_thread(uint64_t thread) const {
  const std::string in_block = block.place_of(thread % block.count());
  if (in_block == std::to_string(thread)) return "thread " + in_block;
  return fmt::format("thread {} (blockIdx {}, threadIdx {})", thread, grid.place_of(thread / block.count()),
                     in_block);
}

}  // namespace pixelrace::emu
