// What a run has done to its buffers, moment by moment, within a budget of memory. The runtime adds to it
// while others look, so whoever uses it holds `mutex`.
#pragma once

#include <deque>
#include <mutex>

#include "cuda/emulator/recording/layout.hpp"
#include "cuda/emulator/recording/recorded_race.hpp"

namespace pixelrace::emu {

/// A launch, a copy or a memset that has run, or something that the host has done.
struct RecordedMoment {
  enum class Kind : uint8_t { kLaunch, kCopy, kOfTheHost };
  Kind kind;
  /// This is a kernel's name or a call's.
  std::string name;
  /// This indexes Recording::streams.
  size_t stream = 0;
  int line = 0;
  SourcePtr source;
  /// It has no program and no arguments.
  Launch shape;
  /// These are the numbers of the findings in which it has a part.
  std::vector<size_t> findings;
  /// It has written this buffer, and perhaps others.
  std::optional<size_t> written;
  /// A launch has not come to its end; or its races could not be followed to the values that they decide.
  bool is_cut_short = false, has_unknown_effects = false;
};

/// An access beside a buffer.
struct WildAccess {
  int64_t offset;
  size_t bytes;
  /// A copy has no thread.
  std::optional<uint32_t> thread;
  int line;
  bool writes;
};

/// A buffer as a moment has left it, or as the host had left it for that moment.
struct BufferVersion {
  size_t moment;
  bool is_of_the_host = false;
  Snapshot contents;
  /// A launch has made these writes, and perhaps more. A copy has written these stretches.
  std::shared_ptr<const std::vector<AccessRun>> writes;
  bool has_more_writes = false;
  std::shared_ptr<const std::vector<std::pair<size_t, size_t>>> copied;
};

struct RecordedBuffer {
  size_t bytes;
  /// This is a sentence that says where it came from.
  std::string origin;
  /// There are none if it is only the runtime's own.
  std::vector<RecordedArray> arrays;
  std::vector<BufferVersion> versions;
  /// These are sorted, and were made in that moment.
  std::shared_ptr<const std::vector<WildAccess>> wild;
  size_t wild_moment = 0;
  bool is_freed = false, is_left_out = false;

  /// Gives null if it was not in use yet.
  const BufferVersion* version_at(size_t moment) const;
};

struct RecordedFinding {
  Finding finding;
  SourcePtr source;
  /// It was first found in this moment, and so many times in all.
  size_t moment, count = 1;
  /// It shows best in this buffer, in the array that holds this byte.
  std::optional<size_t> buffer;
  size_t offset = 0;
  /// This is null unless it is a race within a launch that can be stepped through.
  std::shared_ptr<const RecordedRace> race;
};

/// The threads that wrote an element last.
struct Writers {
  /// This is empty if no launch or copy has written it, as far as is known.
  std::optional<size_t> moment;
  /// Each is a thread and its line. A copy has none.
  std::vector<std::pair<uint32_t, int>> threads;
  bool is_complete = true;
};

class Recording {
 public:
  static constexpr size_t kUsualBudget = size_t{2} << 30, kMostMoments = 100'000, kMostBuffers = 10'000;

  /// Without history, each buffer is kept only as it was last.
  explicit Recording(bool has_history = true, size_t most_bytes = kUsualBudget)
      : keeps_history(has_history), budget(most_bytes) {}

  /// Returns its number. Past the limit it takes the place of the last, unless that is the first of a
  /// finding.
  size_t add(RecordedMoment moment);
  /// Call it after each moment. It leaves out what is past the budget, and tells the caller to let go of each
  /// buffer that is left out as a whole.
  void trim(const std::function<void(size_t)>& let_go);
  Writers writers_of(size_t buffer, size_t moment, size_t offset, size_t bytes) const;
  /// Gives a sentence on each thing that is left out.
  std::vector<std::string> omissions() const;

  const bool keeps_history;
  const size_t budget;
  MemoryMeter meter;
  mutable std::mutex mutex;
  /// This grows with each change.
  uint64_t revision = 0;
  std::vector<std::string> streams;
  std::deque<RecordedMoment> moments;
  std::deque<RecordedBuffer> buffers;
  /// These go by their numbers.
  std::map<size_t, RecordedFinding> findings;
  size_t unrecorded_buffers = 0;

 private:
  void thin_out(RecordedBuffer& buffer) const;
  /// Returns false if nothing is left.
  bool drop_something(const std::function<void(size_t)>& let_go);

  bool has_thinned_ = false;
  /// One moment in so many keeps its buffers.
  size_t stride_ = 1;
  size_t replaced_moments_ = 0;
};

}  // namespace pixelrace::emu
