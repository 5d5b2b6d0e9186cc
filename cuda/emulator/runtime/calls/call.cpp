#include "cuda/emulator/runtime/calls/call.hpp"

#include <fmt/format.h>

#include "cuda/base/parallel.hpp"

namespace pixelrace::emu {

namespace {

/// The system copies a page at a time, which takes all cores to keep up with memory.
template <class Bytes, class Move>
bool moves_in_parts(Word address, Bytes bytes, const Move& move) {
  constexpr size_t kPart = 2 << 20;
  if (bytes.size() <= kPart) return move(address, bytes);
  std::atomic<bool> has_all = true;
  parallel_each(blocks_for(bytes.size(), kPart), 1, [&](size_t part) {
    const size_t at = part * kPart;
    if (!move(address + at, bytes.subspan(at, std::min(kPart, bytes.size() - at)))) has_all = false;
  });
  return has_all;
}

}  // namespace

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
                     const std::string& origin, std::vector<std::pair<Word, size_t>> ranges) {
  context.progress.check();
  context.observer.on_finding({.kind = kind,
                               .verdict = Verdict::kFault,
                               .message = fmt::format("{}{} {}.", name, context.observer.at(site), what),
                               .hint = hint,
                               .places = {{context.observer.line_of(site), "it " + what}},
                               .origin = origin,
                               .ranges = std::move(ranges)});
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
  if (moves_in_parts(address, into, std::bind_front(&Guest::read, &context.guest))) return;
  if (thread.connection.has_closed()) throw Cancelled();
  misuse(Status::kInvalidValue, "memory", "reads from an address where the host has no memory",
         "See that the pointer is set, and that its buffer is large enough.");
}

void ApiCall::write_bytes(Word address, std::span<const uint8_t> from) {
  if (const Pointer pointer = context.memory.find(address);
      pointer.residence != Residence::kPageable && !is_far(address))
    context.judge_host(pointer, from.size(), true, site);
  if (moves_in_parts(address, from, std::bind_front(&Guest::write, &context.guest))) return;
  if (thread.connection.has_closed()) throw Cancelled();
  misuse(Status::kInvalidValue, "memory",
         is_far(address) ? "is to put its result into device memory, which the host cannot reach"
                         : "writes to an address where the host has no memory",
         "Give it the address of a variable or a buffer of the host's, which is large enough.");
}

}  // namespace pixelrace::emu
