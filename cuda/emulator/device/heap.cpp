#include "cuda/emulator/device/heap.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {
namespace {

/// A card takes more than this, so its heap is full a little sooner.
size_t room_for_block(size_t bytes) { return rounded_up(bytes + 1, 16); }

std::string by_whom(const Program& program, const Instruction& in, uint64_t thread) {
  return fmt::format("by thread {} of {}{}", thread, program.name,
                     in.line > 0 ? " on " + program.source->name_of(in.line) : "");
}

}  // namespace

Word allocate_on_the_heap(Device& device, const Launch& launch, const Instruction& in, uint64_t thread,
                          Word bytes) {
  Device::Heap& heap = device.heap;
  if (bytes > heap.limit || heap.used + room_for_block(bytes) > heap.limit) return 0;
  heap.used += room_for_block(bytes);
  return device.allocate({.name = "block",
                          .storage = std::vector<uint8_t>(bytes),
                          .origin =
                              [program = launch.program, &in, thread, bytes] {
                                return fmt::format("The block has {} byte{}, and was allocated {}.", bytes,
                                                   bytes == 1 ? "" : "s", by_whom(*program, in, thread));
                              },
                          .shadow = UnwrittenBytes(bytes),
                          .is_on_the_heap = true});
}

void free_on_the_heap(Device& device, const Launch& launch, const Instruction& in, uint64_t thread,
                      Word address) {
  if (address == 0) return;
  const AddressSpace memory{&launch, device.allocations()};
  const auto object = [&](const std::string& what, const char* hint) {
    throw KernelError(Verdict::kFault,
                      {{Remark::Kind::kError, in.line, launch.name_of_thread(thread) + " frees " + what},
                       {Remark::Kind::kHint, in.line, hint},
                       {Remark::Kind::kNote, 0, memory.origin_of(address)}},
                      Cause::kIllegalAddress);
  };
  const size_t region = far_region_of(address);
  if (region >= memory.global.size() || !memory.global[region].is_on_the_heap)
    object("memory that no kernel has allocated",
           "A kernel can free only what malloc or new gave to a kernel");
  Allocation& block = memory.global[region];
  if (block.is_freed)
    object("a block for the second time", "Let just one thread free each block, and only once");
  if (address != far_address(region))
    object(fmt::format("an address {} bytes from the start of its block",
                       static_cast<int64_t>(address - far_address(region))),
           "Free the very pointer that malloc gave. What new[] gave goes back with delete[]");
  device.heap.used -= room_for_block(block.storage.size());
  device.free(address);
  block.origin = [made = std::move(block.origin), program = launch.program, &in, thread] {
    return fmt::format("{} It was freed {}.", made(), by_whom(*program, in, thread));
  };
}

}  // namespace pixelrace::emu
