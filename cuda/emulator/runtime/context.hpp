// One process's emulated GPU. Work runs as soon as all that it waits for has, which is mostly within the call
// that asks for it. So a run is the same each time. What the host has *waited* for is kept apart from that,
// and races follow from it alone.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "cuda/emulator/explore/lockstep/lockstep_executor.hpp"
#include "cuda/emulator/runtime/host_watch.hpp"
#include "cuda/emulator/runtime/launch_cache.hpp"
#include "cuda/emulator/runtime/modules.hpp"
#include "cuda/emulator/runtime/objects/arrays.hpp"
#include "cuda/emulator/runtime/objects/graphs.hpp"
#include "cuda/emulator/runtime/recorder/recorder.hpp"

namespace pixelrace::emu {

/// Something in a stream's queue.
class StreamOperation {
 public:
  virtual ~StreamOperation() = default;
  using Outcome = LockstepExecutor::Outcome;
  /// This is called until it has ended.
  virtual Outcome resume() = 0;
  /// Nothing can help it any more. Reports why, and throws Stopped.
  virtual void give_up() {}
  /// The process has ended first. Reports what has been found so far.
  virtual void abandon() {}
};

struct StreamEvent {
  bool is_timed;
  bool is_destroyed = false;
  StreamClock clock;
  /// This is null until the event is recorded, and is filled in as the stream gets there.
  std::shared_ptr<Clock::time_point> time;
  /// It has a capture if it was last recorded in one.
  CapturePoint point;
};

/// What cuBLAS keeps for one handle.
struct BlasHandle {
  Word stream = 0;
  int math_mode = 0;
  bool are_scalars_on_the_device = false, is_destroyed = false;
};

/// A buffer of OpenGL's that is registered with CUDA.
struct GraphicsResource {
  unsigned name, flags;
  /// It has this region while it is mapped, and had that one the first time.
  std::optional<size_t> region, first_region;
  bool is_unregistered = false;
};

/// A host function that a stream has come to.
struct Callback {
  std::array<Word, 5> words;
  bool has_returned = false;
};

/// Whoever uses it holds `mutex`, which waiting lets go of.
class Context : NonCopyable {
 public:
  /// `recording` may be null.
  Context(Guest& process, Observer& ear, Recording* recording);

  /// Gives the stream's next work its place in the order.
  WorkPtr issue(StreamId stream, std::string name, Site site);
  /// The step runs after `after`, and may complete a tick.
  void enqueue(StreamClock after, std::optional<Tick> tick, std::unique_ptr<StreamOperation> operation);
  /// The same, for work that always ends at once. It is left out if the device has failed. If its stream is
  /// being captured, it becomes a node, and is carried out at each launch of the graph.
  void enqueue(const WorkPtr& work, std::function<void(Footprint&)> carry_out);
  void mark(StreamClock after, std::function<void()> on_arrival);
  /// Runs all that can run. Returns whether more may happen with no help from the host.
  bool advance();

  /// No work waits, is under way or is being captured, so any that comes next runs at once.
  bool is_idle() const { return queue_.empty() && graphs.capturing.empty(); }
  /// The host waits for the clock. Throws Failure if the device has failed, and Stopped in a deadlock.
  void wait(StreamClock until);
  /// Throws Failure unless the clock is complete. The first question about any work gets "not ready", as on a
  /// card, so that a program which does not ask again is found out.
  void query(const StreamClock& clock);
  /// Returns false if the time runs out first.
  bool wait_until(const std::function<bool()>& is_done, std::chrono::milliseconds patience);
  void note_awaited(const StreamClock& clock);

  /// Call it once work has run. It reports the races with other streams, and starts to watch the host.
  void record(const WorkPtr& work, Footprint::Pages footprint, const EndedLaunch* launch = nullptr);
  void free(size_t region, Site site);
  /// The host is about to read or write these bytes.
  void judge_host(const Pointer& pointer, size_t bytes, bool writes, Site site);

  /// Gives null if there is none. The legacy default stream cannot be used beside such a capture.
  std::shared_ptr<Capture> capture_in_a_blocking_stream();

  /// A kernel's text reaches the program once the host has waited for it.
  void hold_output(Tick tick, int descriptor, std::string text);
  void send_news(Connection& connection);
  /// Call it when the process has ended.
  void finish();

  Guest& guest;
  Observer& observer;
  std::mutex mutex;
  std::condition_variable_any changed;
  Progress progress;
  /// The program was built with this CUDA: 12 or 13.
  int major_version = 13;
  /// The process has been stopped, so it cannot be blamed for what it has yet to do.
  std::atomic<bool> is_cut_short = false;

  Memory memory{guest, observer};
  Modules modules{guest, observer, memory};
  Streams streams;
  size_t created_streams = 0;
  History history;
  HostWatch watch{memory, history};
  std::vector<StreamEvent> events;
  Graphs graphs;
  /// These go by their regions, and the objects by their handles.
  std::map<size_t, CudaArray> arrays;
  std::map<Word, ImageObject> image_objects;
  /// The cooperative launches of a stream share one, since each leaves it ready for the next.
  std::map<StreamId, Word> grid_workspaces;
  std::vector<BlasHandle> blas_handles;
  std::map<const Program*, size_t> most_dynamic_shared_bytes;
  std::map<int, size_t> limits;
  unsigned device_flags = 0;
  size_t regions_at_reset = 0;

  /// A kernel has faulted. No more work runs, and once the host has waited, every call that needs the device
  /// fails.
  struct Breakdown {
    Status status;
    bool is_known = false;
    /// This is reported unless the program gets the error.
    std::optional<Finding> if_unheard;
  };
  std::optional<Breakdown> breakdown;

  /// Callbacks run one at a time, on a thread of the program that does nothing else.
  std::deque<std::shared_ptr<Callback>> callbacks;
  bool has_callback_thread = false;

  /// Launches take turns with one executor, unless one has to wait.
  std::unique_ptr<LockstepExecutor> spare_executor;
  LaunchCache launch_cache{memory.device};
  std::optional<Recorder> recorder;
  std::vector<GraphicsResource> graphics_resources;
  /// Unwritten values in memory point to these.
  std::vector<std::unique_ptr<Launch>> remembered_launches;

 private:
  struct Queued {
    StreamClock after;
    std::optional<Tick> tick;
    std::unique_ptr<StreamOperation> operation;
  };
  struct HeldOutput {
    Tick tick;
    int descriptor;
    std::string text;
  };

  std::list<Queued> queue_;
  /// Threads of the host wait for these.
  std::list<StreamClock> awaited_;
  /// The host has been told that all this is not ready.
  StreamClock asked_about_;
  std::deque<HeldOutput> output_;
  bool has_news_ = false;
};

}  // namespace pixelrace::emu
