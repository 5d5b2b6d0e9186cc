// A program's graphs, and the streams whose work goes into one instead of running.
#pragma once

#include <functional>

#include "cuda/emulator/runtime/observer.hpp"
#include "cuda/emulator/runtime/streams.hpp"

namespace pixelrace::emu {

struct ApiCall;
struct Graph;
struct HostThread;

/// A launch as the program has asked for it.
struct KernelRequest {
  Word stub = 0;
  Launch launch;
  bool is_cooperative = false;
  Site site = 0;
};

/// What a node does.
struct NodeTask {
  /// These have the numbers of cudaGraphNodeType.
  enum class Kind : int {
    kKernel,
    kCopy,
    kFill,
    kHost,
    kChild,
    kEmpty,
    kWait,
    kRecord,
    kAllocate = 10,
    kFree
  };
  Kind kind = Kind::kEmpty;
  /// This puts the work into a stream, unless it is a kernel or a child.
  std::function<void(ApiCall&, StreamId)> run;
  std::optional<KernelRequest> kernel;
  std::shared_ptr<Graph> child;
  /// A GetParams call gives these bytes back. A captured node has none.
  std::vector<uint8_t> parameters;
  /// An allocation's node has this region.
  size_t region = 0;
};

struct Graph {
  struct Node {
    NodeTask task;
    /// These index the graph's nodes.
    std::vector<size_t> after;
    bool is_destroyed = false, is_enabled = true;
  };
  std::vector<Node> nodes;

  /// The copy has children of its own.
  Graph cloned() const;
  /// Gives the nodes in an order that obeys the edges. Those in or behind a cycle are left out.
  std::vector<size_t> order() const;
  std::vector<size_t> live_nodes() const;
};

struct ExecutableGraph {
  Graph graph;
  /// Its nodes go by the handles that they have in this graph.
  Word source;
  uint64_t flags;
  /// Each launch waits for the one before.
  StreamClock latest;
};

struct Capture {
  /// These have the numbers of cudaStreamCaptureMode.
  enum class Mode : int { kGlobal, kThreadLocal, kRelaxed };
  std::shared_ptr<Graph> graph;
  Word handle = 0;
  StreamId origin = 0;
  const HostThread* thread = nullptr;
  Mode mode = Mode::kRelaxed;
  Site site = 0;
  /// A call has broken the rules, so the capture gives no graph.
  std::optional<Finding> fault;
  bool has_ended = false;
};

/// What a stream does next comes after these nodes, and so does whatever waits for an event.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<size_t> after;
};

/// The call spoils the capture. `what` follows the call's name.
struct CaptureFault : Failure {
  CaptureFault(Status code, std::shared_ptr<Capture> spoilt, const char* deed)
      : Failure(code), capture(std::move(spoilt)), what_it_does(deed) {}
  std::shared_ptr<Capture> capture;
  const char* what_it_does;
};

class Graphs {
 public:
  /// A node's handle is its graph's, plus one more than its index.
  static constexpr Word kNodeMask = (Word{1} << 24) - 1;
  /// Work that is only captured has this count, which never comes.
  static constexpr uint64_t kCapturedTick = UINT64_MAX;

  Word new_handle() { return latest_handle_ += kNodeMask + 1; }
  Word add(std::shared_ptr<Graph> graph) {
    return graphs.emplace(new_handle(), std::move(graph)).first->first;
  }

  /// Gives null unless the stream is being captured.
  CapturePoint* point_of(StreamId stream) {
    const auto found = capturing.find(stream);
    return found == capturing.end() ? nullptr : &found->second;
  }
  /// Makes the task the stream's next node. Throws Failure if the capture is spoilt.
  void capture(StreamId stream, NodeTask task);

  std::map<Word, std::shared_ptr<Graph>> graphs;
  std::map<Word, std::shared_ptr<ExecutableGraph>> executables;
  std::map<StreamId, CapturePoint> capturing;
  /// The branches of the graphs that are launched in a stream run in these.
  std::map<StreamId, std::vector<StreamId>> branches;
  /// A node that a call adds by itself is captured from this stream.
  std::optional<StreamId> stream_of_new_nodes;
  /// Nodes allocate these regions. Those whose node has been launched since the last free are `allocated`.
  std::set<size_t> of_nodes, allocated;

 private:
  Word latest_handle_ = 0x5A00'0000'0000;
};

}  // namespace pixelrace::emu
