#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/graph_calls.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kPitchAlignment = 512;
/// There is one pool, however many a program makes, since no address is used twice.
constexpr Word kPoolHandle = 0x5900'0000'0000;

/// Gives null for no bytes.
Buffer* allocate_for(ApiCall& call, Out<Word> made, Residence residence, size_t bytes) {
  made.set(0);
  if (bytes == 0) return nullptr;
  Buffer& buffer = call.context.memory[call.context.memory.allocate(residence, bytes, call.site)];
  made.set(buffer.address);
  return &buffer;
}

void allocate_pinned(ApiCall& call, Out<Word> made, size_t bytes, unsigned flags) {
  constexpr unsigned kMapped = 2;
  if (Buffer* buffer = allocate_for(call, made, Residence::kPinned, bytes)) buffer->flags = flags | kMapped;
}

/// Returns the pitch.
size_t allocate_rows(ApiCall& call, Out<Word> made, size_t width, size_t height, size_t depth) {
  require(
      static_cast<double>(width) * static_cast<double>(height) * static_cast<double>(depth) <= kDeviceBytes,
      Status::kOutOfMemory);
  const size_t pitch = rounded_up(width, kPitchAlignment);
  if (Buffer* buffer = allocate_for(call, made, Residence::kDevice, pitch * height * depth)) {
    buffer->pitch = pitch;
    buffer->width = width;
  }
  return pitch;
}

/// Gives the region, if this call may free it. One that `is_captured` frees nothing yet.
size_t region_to_free(ApiCall& call, Word address, bool is_for_pinned, bool is_captured = false) {
  Memory& memory = call.context.memory;
  const Pointer pointer = memory.find(address);
  if (pointer.residence == Residence::kPageable || pointer.residence == Residence::kRegistered ||
      memory[pointer.region].is_a_variable)
    call.misuse(Status::kInvalidValue, "api", "is given memory that no CUDA call has allocated",
                "Memory from malloc or new goes back with free or delete, and a variable is never freed.");
  const auto objects = [&](const std::string& what, const char* hint) {
    call.misuse(Status::kInvalidValue, "api", what, hint, memory.origin_of(pointer.region));
  };
  if (memory.allocation(pointer.region).is_on_the_heap)
    objects("is given a block that a kernel has allocated",
            "Only a kernel can give that back, with free or delete.");
  if (memory.allocation(pointer.region).is_a_mapping)
    objects("is given a buffer of OpenGL's", "Unmap and unregister it, and let glDeleteBuffers free it.");
  const Graphs& graphs = call.context.graphs;
  const bool comes_back = (is_captured ? graphs.of_nodes : graphs.allocated).contains(pointer.region);
  if (memory[pointer.region].freed_at && !comes_back)
    objects(pointer.region < call.context.regions_at_reset
                ? "frees a buffer from before cudaDeviceReset, which has freed them all"
                : "frees a buffer for the second time",
            "Free each buffer once. A copy of an object that owns one frees it too, and a destructor may run "
            "after the reset.");
  if (pointer.offset != 0)
    objects(fmt::format("is given an address {} bytes from the start of its buffer",
                        static_cast<int64_t>(pointer.offset)),
            "Keep the pointer that the allocation gave, and free that.");
  if ((pointer.residence == Residence::kPinned) != is_for_pinned)
    objects(is_for_pinned ? "is given memory of the device" : "is given pinned memory of the host",
            "cudaFreeHost frees what cudaMallocHost and cudaHostAlloc give, and cudaFree all the rest.");
  return pointer.region;
}

/// A card waits for all its work before it gives memory back.
void free_now(ApiCall& call, Word address, bool is_for_pinned) {
  if (address == 0) return;
  call.context.wait(call.context.streams.everything());
  const size_t region = region_to_free(call, address, is_for_pinned);
  call.context.graphs.allocated.erase(region);
  call.context.free(region, call.site);
}

/// A node's buffer has its address from the start, and gets new bytes each time that the node runs.
void allocate_in_stream(ApiCall& call, Out<Word> made, size_t bytes, Word handle) {
  Context& context = call.context;
  const StreamId stream = call.stream(handle);
  const Buffer* buffer = allocate_for(call, made, Residence::kDevice, bytes);
  if (buffer == nullptr || context.graphs.point_of(stream) == nullptr) return;
  const size_t region = far_region_of(buffer->address);
  context.graphs.of_nodes.insert(region);
  const auto renew = [&context, region,
                      origin = context.memory.allocation(region).origin](Footprint& footprint) {
    if (context.memory[region].freed_at) context.memory.allocate_again(region);
    context.memory.allocation(region).origin = origin;
    footprint.add(region, 0, context.memory[region].bytes, Touch::kWrite);
  };
  const auto replay = [&context, region, renew, site = call.site](ApiCall& /*launch*/, StreamId branch) {
    context.graphs.allocated.insert(region);
    context.enqueue(context.issue(branch, "cudaMallocAsync", site), renew);
  };
  context.graphs.capture(stream, {.kind = NodeTask::Kind::kAllocate, .run = replay, .region = region});
}

void free_in_stream(ApiCall& call, Word address, Word handle) {
  if (address == 0) return;
  Context& context = call.context;
  const StreamId stream = call.stream(handle);
  const bool is_captured = context.graphs.point_of(stream) != nullptr;
  const size_t region = region_to_free(call, address, false, is_captured);
  if (!is_captured) return enqueue_free(context, region, stream, call.site);
  const auto replay = [&context, region, site = call.site](ApiCall& launch, StreamId branch) {
    if (context.memory[region].freed_at && !context.graphs.allocated.contains(region))
      launch.misuse(Status::kInvalidValue, "api", "launches a graph that frees a buffer for the second time",
                    "Launch the graph that allocates it before each launch of this one.",
                    context.memory.origin_of(region));
    enqueue_free(context, region, branch, site);
  };
  context.graphs.capture(stream, {NodeTask::Kind::kFree, replay});
}

void register_memory(ApiCall& call, Word address, size_t bytes, unsigned flags) {
  Memory& memory = call.context.memory;
  require(address != 0 && bytes > 0 && bytes <= kDeviceBytes &&
          memory.find(address).residence <= Residence::kRegistered);
  require(!memory.device.host_mappings.overlaps(address, bytes), Status::kAlreadyRegistered);
  call.read<uint8_t>(address + bytes - 1);
  memory[memory.register_host(address, bytes, call.site)].flags = flags;
}

void unregister_memory(ApiCall& call, Word address) {
  call.context.wait(call.context.streams.everything());
  const Pointer pointer = call.context.memory.find(address);
  require(pointer.residence == Residence::kRegistered && pointer.offset == 0, Status::kNotRegistered);
  call.context.free(pointer.region, call.site);
}

/// Gives pageable memory for what lies beside a buffer, or has been freed.
Pointer live_pointer(ApiCall& call, Word address) {
  Memory& memory = call.context.memory;
  const Pointer pointer = memory.find(address);
  const bool is_live = pointer.residence != Residence::kPageable && !memory[pointer.region].freed_at &&
                       pointer.offset < memory[pointer.region].bytes;
  return is_live ? pointer : Pointer{address};
}

Word on_device(const Pointer& pointer) {
  return pointer.residence == Residence::kPageable     ? 0
         : pointer.residence == Residence::kRegistered ? far_address(pointer.region) + pointer.offset
                                                       : pointer.address;
}

struct PointerAttributes {
  int type, device;
  Word on_device, on_host;
};

void get_pointer_attributes(ApiCall& call, Out<PointerAttributes> attributes, Word address) {
  constexpr std::array kTypes{0, 1, 1, 3, 2};
  constexpr int kNoDevice = -2;
  const Pointer pointer = live_pointer(call, address);
  const bool is_pageable = pointer.residence == Residence::kPageable;
  attributes.set(
      {kTypes.at(static_cast<size_t>(pointer.residence)), is_pageable ? kNoDevice : 0, on_device(pointer),
       is_pageable                         ? address
       : can_host_reach(pointer.residence) ? call.context.memory[pointer.region].address + pointer.offset
                                           : 0});
}

void require_managed(ApiCall& call, Word address) {
  require(live_pointer(call, address).residence == Residence::kManaged);
}

}  // namespace

void enqueue_free(Context& context, size_t region, StreamId stream, Site site) {
  context.graphs.allocated.erase(region);
  const WorkPtr work = context.issue(stream, "cudaFreeAsync", site);
  work->only_claims = true;
  context.enqueue(work, [&context, region, work](Footprint& /*none*/) {
    if (context.memory[region].freed_at) return;
    Footprint whole;
    whole.add(region, 0, context.memory[region].bytes, Touch::kWrite);
    context.record(work, std::move(whole.pages()));
    context.free(region, work->site);
  });
}

void add_allocation_calls(CallTable& table) {
  table.add("cudaMalloc", [](ApiCall& call, Out<Word> made, size_t bytes) {
    allocate_for(call, made, Residence::kDevice, bytes);
  });
  table.add("cudaMallocAsync", allocate_in_stream);
  table.add("cudaMallocFromPoolAsync", [](ApiCall& call, Out<Word> made, size_t bytes, Word /*pool*/,
                                          Word stream) { allocate_in_stream(call, made, bytes, stream); });
  table.add("cudaMallocManaged", [](ApiCall& call, Out<Word> made, size_t bytes) {
    allocate_for(call, made, Residence::kManaged, bytes);
  });
  table.add("cudaMallocHost",
            [](ApiCall& call, Out<Word> made, size_t bytes) { allocate_pinned(call, made, bytes, 0); });
  table.add("cudaHostAlloc", allocate_pinned);
  table.add("cudaMallocPitch", [](ApiCall& call, Out<Word> made, Out<size_t> pitch, size_t width,
                                  size_t height) { pitch.set(allocate_rows(call, made, width, height, 1)); });
  table.add_special("cudaMalloc3D",
                    [](ApiCall& call, Out<Word> made, size_t width, size_t height, size_t depth) {
                      Out<std::array<size_t, 3>>{call, made.address + sizeof(Word)}.set(
                          {allocate_rows(call, made, width, height, depth), width, height});
                    });
  table.add("cudaFree", [](ApiCall& call, Word address) { free_now(call, address, false); });
  table.add("cudaFreeHost", [](ApiCall& call, Word address) { free_now(call, address, true); });
  table.add("cudaFreeAsync", free_in_stream);
  table.add("cudaHostRegister", register_memory);
  table.add("cudaHostUnregister", unregister_memory);
  table.add("cudaHostGetDevicePointer", [](ApiCall& call, Out<Word> found, Word address) {
    const Pointer pointer = live_pointer(call, address);
    require(pointer.residence != Residence::kPageable && can_host_reach(pointer.residence));
    found.set(on_device(pointer));
  });
  table.add("cudaHostGetFlags", [](ApiCall& call, Out<unsigned> flags, Word address) {
    const Pointer pointer = live_pointer(call, address);
    require(pointer.residence != Residence::kPageable && is_on_the_host(pointer.residence));
    flags.set(call.context.memory[pointer.region].flags);
  });
  table.add("cudaPointerGetAttributes", get_pointer_attributes);
  table.add("cudaMemGetInfo", [](ApiCall& call, Out<size_t> free, Out<size_t> total) {
    free.set_if_asked(call.context.memory.free_bytes());
    total.set_if_asked(kDeviceBytes);
  });
  // Where managed memory lies changes no result.
  table.add("cudaMemPrefetchAsync", require_managed);
  table.add("cudaMemAdvise", require_managed);
  table.add("cudaStreamAttachMemAsync", [](ApiCall& call, Word stream, Word address) {
    call.stream(stream);
    require_managed(call, address);
  });
  const auto give_pool = [](ApiCall&, Out<Word> pool) { pool.set(kPoolHandle); };
  const auto tune_pool = [](ApiCall&, Word pool) { require(pool == kPoolHandle); };
  table.add("cudaMemPoolCreate", give_pool);
  table.add("cudaDeviceGetDefaultMemPool", give_pool);
  table.add("cudaDeviceGetMemPool", give_pool);
  table.add("cudaMemPoolSetAttribute", tune_pool);
  table.add("cudaMemPoolSetAccess", tune_pool);
  table.add("cudaMemPoolTrimTo", tune_pool);
  table.add("cudaMemPoolDestroy", tune_pool);
}

}  // namespace pixelrace::emu
