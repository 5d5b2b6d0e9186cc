#include "cuda/emulator/runtime/streams.hpp"

#include <algorithm>

namespace pixelrace::emu {

StreamId Streams::add(Stream stream) {
  streams_.push_back(std::move(stream));
  return static_cast<StreamId>(streams_.size() - 1);
}

void Streams::drop_awaited(StreamClock& clock) const {
  std::erase_if(clock.counts, [&](const auto& entry) { return is_awaited(Tick{entry.first, entry.second}); });
}

const StreamClock& Streams::front(StreamId stream, const StreamClock& more) {
  Stream& own = streams_[stream];
  own.clock.join(more);
  if (stream == kLegacyStream) {
    drop_awaited(blocking_);
    own.clock.join(blocking_);
  } else if (own.is_blocking) {
    own.clock.join(streams_[kLegacyStream].clock);
  }
  drop_awaited(own.clock);
  if (own.is_blocking) blocking_.join(own.clock);
  return own.clock;
}

Tick Streams::issue(StreamId stream) {
  Stream& own = streams_[stream];
  const Tick tick{stream, ++own.issued};
  own.clock.raise(tick);
  everything_.raise(tick);
  if (own.is_blocking) blocking_.raise(tick);
  return tick;
}

StreamClock Streams::everything() {
  drop_awaited(everything_);
  return everything_;
}

bool Streams::is_complete(const StreamClock& clock) const {
  return std::ranges::all_of(
      clock.counts, [&](const auto& entry) { return streams_[entry.first].completed >= entry.second; });
}

bool Streams::is_awaited(const StreamClock& clock) const {
  return std::ranges::all_of(clock.counts, [&](const auto& entry) {
    return is_awaited(Tick{entry.first, entry.second});
  });
}

void Streams::note_awaited(const StreamClock& clock) {
  for (const auto& [stream, count] : clock.counts)
    streams_[stream].awaited = greater(streams_[stream].awaited, count);
}

}  // namespace pixelrace::emu
