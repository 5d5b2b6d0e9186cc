// Buffers of OpenGL's. The preloaded library makes the calls to OpenGL, and passes their bytes through the
// program's own memory. Each mapping gets a new address, so a pointer from an earlier one is noticed.
#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/call.hpp"
#include "cuda/emulator/runtime/stand_in/graphics_protocol.hpp"

namespace pixelrace::emu {
namespace {

constexpr Word kFirstResourceHandle = 0x5A00'0000'0000;
constexpr unsigned kReadOnly = 1, kWriteDiscard = 2;

GraphicsResource& resource_of(ApiCall& call, Word handle) {
  std::vector<GraphicsResource>& all = call.context.graphics_resources;
  const Word index = handle - kFirstResourceHandle;
  if (index >= all.size() || all[index].is_unregistered)
    call.misuse(Status::kInvalidHandle, "api", "is given a resource that is not registered",
                "A resource lives from cudaGraphicsGLRegisterBuffer to cudaGraphicsUnregisterResource.");
  return all[index];
}

size_t mapped_region_of(ApiCall& call, Word handle) {
  const std::optional<size_t> region = resource_of(call, handle).region;
  if (!region)
    call.misuse(Status::kNotMapped, "api", "is given a resource that is not mapped",
                "Map it with cudaGraphicsMapResources first, and unmap it once.");
  return region.value();
}

void map_resource(ApiCall& call, Word handle, Word stream_handle, Word contents, size_t bytes) {
  Context& context = call.context;
  const StreamId stream = call.stream(stream_handle);
  if (context.graphs.point_of(stream) != nullptr) call.lack("the mapping of a resource in a graph");
  GraphicsResource& resource = resource_of(call, handle);
  if (resource.region)
    call.misuse(Status::kAlreadyMapped, "api", "is given a resource that is mapped already",
                "Unmap it at the end of each frame, before OpenGL uses it.");
  require(bytes > 0, Status::kMapFailed);
  Memory& memory = context.memory;
  const size_t region = memory.allocate(Residence::kDevice, bytes, call.site);
  if (!resource.first_region || memory[*resource.first_region].bytes != bytes) resource.first_region = region;
  resource.region = region;
  memory[region].first_mapping = resource.first_region;
  Allocation& allocation = memory.allocation(region);
  allocation.is_a_mapping = true;
  allocation.origin = [&observer = context.observer, site = call.site, bytes] {
    return fmt::format("The buffer is OpenGL's, has {} bytes, and was mapped{}.", fmt::group_digits(bytes),
                       observer.at(site));
  };
  if (resource.flags != kWriteDiscard) {
    call.read_bytes(contents, allocation.bytes());
    allocation.shadow = {};
  }
  if (context.recorder) context.recorder->take_in_the_hosts_writes(region);
}

/// OpenGL gets the bytes at once, but the host does not count as having waited for the stream.
void unmap_resource(ApiCall& call, Word handle, Word stream, Word contents) {
  Context& context = call.context;
  const size_t region = mapped_region_of(call, handle);
  const WorkPtr work = context.issue(call.stream(stream), call.name, call.site);
  work->only_claims = true;
  resource_of(call, handle).region.reset();
  context.enqueue(work, [&context, work, region, contents](Footprint& /*none*/) {
    Memory& memory = context.memory;
    context.guest.write(contents, memory.allocation(region).bytes());
    if (std::optional<Finding> found =
            memory.origins.find_in(far_address(region), memory.device.allocations())) {
      found->message += fmt::format(" OpenGL gets it{}.", context.observer.at(work->site));
      found->places.push_back({context.observer.line_of(work->site), "OpenGL gets it"});
      context.observer.on_finding(*found);
    }
    Footprint whole;
    whole.add(region, 0, memory[region].bytes, Touch::kWrite);
    context.record(work, std::move(whole.pages()));
    context.free(region, work->site);
  });
  if (context.breakdown || !context.streams.is_complete(work->end())) context.wait(work->end());
}

}  // namespace

void add_graphics_calls(CallTable& table) {
  table.add("cudaGLSetGLDevice", [](ApiCall&, int device) { require(device == 0, Status::kInvalidDevice); });
  table.add_special("cudaGLGetDevices",
                    [](ApiCall&, Out<unsigned> count, Out<int> devices, unsigned room, bool has_context) {
                      require(has_context, Status::kInvalidGraphicsContext);
                      count.set(1);
                      if (room > 0) devices.set_if_asked(0);
                    });
  table.add_special("cudaGraphicsGLRegisterBuffer", [](ApiCall& call, Out<Word> made, unsigned name,
                                                       unsigned flags, bool has_context, size_t bytes) {
    require(has_context, Status::kInvalidGraphicsContext);
    if (bytes == 0)
      call.misuse(Status::kInvalidValue, "api", "is given no buffer of OpenGL's that has any bytes",
                  "Call glGenBuffers, glBindBuffer and glBufferData first.");
    require(flags <= kWriteDiscard);
    made.set(kFirstResourceHandle + call.context.graphics_resources.size());
    call.context.graphics_resources.push_back({name, flags});
  });
  table.add("cudaGraphicsResourceSetMapFlags", [](ApiCall& call, Word handle, unsigned flags) {
    require(!resource_of(call, handle).region, Status::kAlreadyMapped);
    require(flags <= kWriteDiscard);
    resource_of(call, handle).flags = flags;
  });
  table.add("cudaGraphicsUnregisterResource", [](ApiCall& call, Word handle) {
    GraphicsResource& resource = resource_of(call, handle);
    resource.is_unregistered = true;
    if (const std::optional<size_t> region = resource.region)
      call.context.mark(call.context.streams.everything(),
                        [&context = call.context, region, site = call.site] { context.free(*region, site); });
  });
  table.add("cudaGraphicsResourceGetMappedPointer",
            [](ApiCall& call, Out<Word> pointer, Out<size_t> bytes, Word handle) {
              const Buffer& buffer = call.context.memory[mapped_region_of(call, handle)];
              pointer.set(buffer.address);
              bytes.set_if_asked(buffer.bytes);
            });
  table.add_special("cudaGraphicsMapResources", map_resource);
  table.add_special("cudaGraphicsUnmapResources", unmap_resource);
  // The library asks which buffer to read, by either name, and whether its bytes come back.
  table.add_special(preload::kAskForResource, [](ApiCall& call, Out<preload::ResourceFacts> facts,
                                                 Word handle, unsigned name) {
    const std::vector<GraphicsResource>& all = call.context.graphics_resources;
    for (size_t index = 0; index < all.size(); ++index) {
      if (!all[index].is_unregistered && (handle == kFirstResourceHandle + index || name == all[index].name))
        facts.set({kFirstResourceHandle + index, all[index].name, all[index].flags != kWriteDiscard,
                   all[index].flags != kReadOnly,
                   all[index].region ? call.context.memory[*all[index].region].bytes : 0});
    }
  });
}

}  // namespace pixelrace::emu
