// Adds one process's work to a Recording. It only looks, so a run finds the same with it as without.
#pragma once

#include "cuda/emulator/recording/recording.hpp"
#include "cuda/emulator/runtime/history.hpp"
#include "cuda/emulator/runtime/modules.hpp"

namespace pixelrace::emu {

struct RecordedProcess {
  Memory& memory;
  Modules& modules;
  Streams& streams;
  Observer& observer;
  const Progress& progress;
};

/// What a recording keeps of an AccessTrace.
struct TracedLaunch {
  /// These go by their regions.
  std::map<size_t, std::shared_ptr<const std::vector<AccessRun>>> writes;
  bool has_more_writes;
  std::vector<AccessRun> samples;
  Footprint::Pages raced;
};

struct EndedLaunch {
  const Launch& launch;
  std::shared_ptr<const TracedLaunch> trace;
  /// Its result was copied; it has not come to its end; that is for a wild access; it has run beside other
  /// work.
  bool is_a_repeat = false, is_cut_short = false, has_faulted = false, has_waited = false;
};

class Recorder {
 public:
  Recorder(Recording& recording, const RecordedProcess& process) : recording_(recording), process_(process) {}

  /// Work is about to run or to go on. The findings from now on are its own, until it ends or pauses.
  void begin(const Launch* launch);
  void end(Work& work, const Footprint::Pages& footprint, const EndedLaunch* launch);
  void pause();
  /// The run's report knows the finding by this number.
  void note(const Finding& finding, size_t number, bool is_new);
  /// This earlier work has a part in the next finding.
  void blame(const Work& work) { blamed_ = work.moment; }
  /// The buffer may have changed with no work of a stream. Returns whether the host has changed its bytes.
  bool take_in_the_hosts_writes(size_t region);
  /// Call these two before the buffer is freed, and when the process has ended.
  void forget(size_t region);
  void finish();
  std::shared_ptr<const TracedLaunch> keep(AccessTrace& trace);

 private:
  struct Noted {
    Finding finding;
    size_t number;
    bool is_new;
    std::optional<size_t> blamed;
    std::shared_ptr<const RecordedRace> race;
  };
  /// The recorder's own side of a RecordedBuffer.
  struct Followed {
    size_t index;
    Snapshot latest;
    /// A race has reached the buffer. With the other order it would hold this, and these races are to blame.
    std::vector<uint8_t> otherwise;
    Marks races = 0;
    /// So many launches have been asked for its shape.
    int inferences = 0;
  };
  /// What a moment does to one buffer.
  struct Change {
    std::set<size_t> chunks;
    bool is_read = false, is_written = false;
    /// Each is an offset, a size and the marks that those bytes get, by their chunk.
    std::multimap<size_t, std::tuple<size_t, size_t, Marks>> raced;
    std::vector<WildAccess> wild;

    void add_race(size_t offset, size_t bytes, Marks marks);
  };
  using Changes = std::map<size_t, Change>;

  // recorder.cpp
  /// Starts to follow the buffer if need be. Gives null if there is no room for it.
  Followed* follow(size_t region);
  Followed* find(size_t region);
  size_t key_of(size_t region) const { return process_.memory[region].first_mapping.value_or(region); }
  SourcePtr source();
  size_t row_of(std::optional<StreamId> stream);
  void add_moment_of_the_host();
  void look_at_last(size_t region);
  static bool is_the_runtimes_own(const Allocation& allocation);

  // moments.cpp
  void add(RecordedMoment moment, Work* work, const Footprint::Pages& footprint, const EndedLaunch* launch);
  Changes changes_in(const Footprint::Pages& footprint, bool is_of_a_launch);
  /// Returns the marks of the launch's own races.
  Marks add_races(const EndedLaunch& launch, Changes& changes);
  void add_ranges(const Noted& noted, Changes& changes);
  BufferVersion version_after(size_t region, const Change& change, const Footprint::Pages& footprint,
                              const EndedLaunch* launch, Marks races);
  /// These two, and those of shapes.cpp, need the recording's lock.
  void add_version(size_t region, BufferVersion version);
  void add_findings(size_t moment, const Changes& changes);

  // shapes.cpp
  void describe(size_t region, const Launch* launch, std::span<const AccessRun> samples);
  void share_widths(const Changes& changes);

  // effects.cpp
  /// Runs the launch again if it has a fault, or reads what a race has spoilt. Returns false if that fails. A
  /// launch that has stopped at a fault gets its samples from this run.
  bool rerun(const EndedLaunch& ended, Changes& changes, AccessTrace& second);
  /// Gives the buffer as it is now. `races` are to blame for the unwritten values that a race explains.
  Snapshot snapshot_of(size_t region, const Change& change, const Footprint::Pages& footprint, Marks races);
  std::shared_ptr<const RecordedRace> race_of(const Finding& finding, const Launch& launch,
                                              const Changes& changes);

  Recording& recording_;
  RecordedProcess process_;
  std::map<size_t, Followed> followed_;
  std::map<std::optional<StreamId>, size_t> rows_;
  SourcePtr source_;
  /// Earlier regions than this have been looked at for variables and descriptors.
  size_t next_region_ = 0;
  std::vector<Noted> noted_;
  std::optional<size_t> blamed_;
  bool is_within_work_ = false;
  /// These go by their regions, until the moment has its number.
  std::map<size_t, Snapshot> hosts_versions_;
  /// A second run of these kernels has failed, and is not tried again.
  std::set<const Program*> given_up_;
};

}  // namespace pixelrace::emu
