// The order among streams, and between them and the host, as vector clocks. Each piece of work is a tick of
// its stream. The host counts as one thread, since its own locks cannot be seen: what any of its threads has
// waited for comes before all later work.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cuda/base/basics.hpp"

namespace pixelrace::emu {

using StreamId = uint32_t;
constexpr StreamId kLegacyStream = 0;

struct Tick {
  StreamId stream;
  uint64_t count;
};

/// It has the latest tick of each stream that comes before some moment. Ticks that the host has waited for
/// may be left out.
struct StreamClock {
  std::map<StreamId, uint64_t> counts;

  bool covers(Tick tick) const {
    const auto found = counts.find(tick.stream);
    return found != counts.end() && found->second >= tick.count;
  }
  void raise(Tick tick) { counts[tick.stream] = greater(counts[tick.stream], tick.count); }
  void join(const StreamClock& other) {
    for (const auto& [stream, count] : other.counts) raise({stream, count});
  }
  bool operator==(const StreamClock&) const = default;
};

class Streams {
 public:
  struct Stream {
    /// This is such as "the default stream".
    std::string name;
    /// It waits for the legacy default stream, and that waits for it.
    bool is_blocking = true;
    int priority = 0;
    bool is_destroyed = false;
    /// It runs one chain of a graph's nodes.
    bool is_of_a_graph = false;
    StreamClock clock;
    /// So many of its ticks have been given out, have run, and have been waited for by the host.
    uint64_t issued = 0, completed = 0, awaited = 0;
  };

  StreamId add(Stream stream);
  size_t size() const { return streams_.size(); }
  Stream& operator[](StreamId stream) { return streams_[stream]; }

  /// Gives what the stream's next work waits for, and makes the stream wait for `more` from now on too.
  const StreamClock& front(StreamId stream, const StreamClock& more = {});
  /// Call it after front().
  Tick issue(StreamId stream);
  /// These give what synchronising with the stream, or with the device, waits for.
  StreamClock end_of(StreamId stream) {
    return stream == kLegacyStream ? front(stream) : streams_[stream].clock;
  }
  StreamClock everything();

  bool is_complete(const StreamClock& clock) const;
  bool is_awaited(const StreamClock& clock) const;
  bool is_awaited(Tick tick) const { return streams_[tick.stream].awaited >= tick.count; }
  void note_awaited(const StreamClock& clock);

 private:
  void drop_awaited(StreamClock& clock) const;

  std::vector<Stream> streams_{{"the default stream"}};
  /// These are the joined clocks of the blocking streams, and of all.
  StreamClock blocking_, everything_;
};

}  // namespace pixelrace::emu
