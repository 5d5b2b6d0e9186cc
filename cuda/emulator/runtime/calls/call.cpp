#include "cuda/emulator/runtime/calls/call.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {

StreamId ApiCall::stream(Word handle) {
  constexpr Word kLegacyHandle = 1, kPerThreadHandle = 2;
  if (handle == kPerThreadHandle || (handle == 0 && is_per_thread)) {
    if (!thread.own_stream) thread.own_stream = context.streams.add({"a thread's own default stream"});
    return *thread.own_stream;
  }
  if (handle <= kLegacyHandle) return kLegacyStream;
  const Word index = handle - kFirstStreamHandle;
  if (index >= context.streams.size() || context.streams[index].is_destroyed)
    misuse(Status::kInvalidHandle, "api",
           index >= context.streams.size() ? "is given a stream that was never created"
                                           : "is given a stream that has been destroyed",
           "A stream lives from cudaStreamCreate to cudaStreamDestroy or cudaDeviceReset.");
  return static_cast<StreamId>(index);
}

void ApiCall::misuse(Status status, std::string_view kind, const std::string& what, const std::string& hint,
                     const std::string& origin) {
  context.progress.check();
  context.observer.on_finding({.kind = kind,
                               .verdict = Verdict::kFault,
                               .message = fmt::format("{}{} {}.", name, context.observer.at(site), what),
                               .hint = hint,
                               .places = {{context.observer.line_of(site), "it " + what}},
                               .origin = origin});
  throw Failure(status);
}

void ApiCall::lack(const std::string& what) {
  context.observer.refuse(
      site, fmt::format("The emulator lacks {}, which the program uses{}.", what, context.observer.at(site)));
}

void ApiCall::read_bytes(Word address, std::span<uint8_t> into) {
  if (context.guest.read(address, into)) return;
  if (thread.connection.has_closed()) throw Cancelled();
  misuse(Status::kInvalidValue, "memory", "reads from an address where the host has no memory",
         "See that the pointer is set, and that its buffer is large enough.");
}

void ApiCall::write_bytes(Word address, std::span<const uint8_t> from) {
  if (const Pointer pointer = context.memory.find(address);
      pointer.residence != Residence::kPageable && !is_far(address))
    context.judge_host(pointer, from.size(), true, site);
  if (context.guest.write(address, from)) return;
  if (thread.connection.has_closed()) throw Cancelled();
  misuse(Status::kInvalidValue, "memory",
         is_far(address) ? "is to put its result into device memory, which the host cannot reach"
                         : "writes to an address where the host has no memory",
         "Give it the address of a variable or a buffer of the host's, which is large enough.");
}

}  // namespace pixelrace::emu
