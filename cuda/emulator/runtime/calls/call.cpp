#include "cuda/emulator/runtime/calls/call.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {

StreamId ApiCall::stream(Word handle) {
  constexpr Word kLegacyHandle = 1, kPerThreadHandle = 2;
  if (handle == kPerThreadHandle || (handle == 0 && is_per_thread)) {
    if (!thread.own_stream) thread.own_stream = context.streams.add({"a thread's own default stream"});
    return *thread.own_stream;
  }
  if (handle <= kLegacyHandle) {
    constexpr std::array kAsking{"cudaStreamGet", "cudaStreamIs", "cudaStreamBegin", "cudaStreamEnd",
                                 "cublasSetStream"};
    const std::shared_ptr<Capture> capture = context.capture_in_a_blocking_stream();
    if (capture && std::ranges::none_of(kAsking, [&](const char* start) { return name.starts_with(start); }))
      throw CaptureFault(Status::kCaptureImplicit, capture,
                         "uses the default stream, which would wait for one that is being captured");
    return kLegacyStream;
  }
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

void ApiCall::run_as(const std::string& other, const decltype(preload::Request::words)& words) {
  call_table().find(other)->run(*this, words);
}

Word ApiCall::lend(std::span<const uint8_t> bytes) {
  if (bytes.empty()) return 0;
  const size_t region = context.memory.allocate(Residence::kPinned, bytes.size(), site);
  std::ranges::copy(bytes, context.memory.allocation(region).bytes().begin());
  return context.memory[region].address;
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
