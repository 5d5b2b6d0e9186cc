// Graphs as a whole. A launch gives each chain of nodes a stream, so a missing edge is a race between
// streams.
#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/graph_calls.hpp"

namespace pixelrace::emu {
namespace {

class GraphLaunch {
 public:
  GraphLaunch(ApiCall& call, StreamId stream)
      : call_(call), streams_(call.context.streams), stream_(stream) {}

  /// Returns the clock at which all its nodes have run.
  StreamClock run(const Graph& graph, const StreamClock& start) {
    std::vector<StreamClock> ends(graph.nodes.size());
    // A node hands its stream on to the first that follows it.
    std::vector<std::optional<StreamId>> spare(graph.nodes.size());
    StreamClock end = start;
    for (const size_t index : graph.order()) {
      const Graph::Node& node = graph.nodes[index];
      StreamClock after = start;
      std::optional<StreamId>& branch = spare[index];
      for (const size_t earlier : node.after) {
        after.join(ends[earlier]);
        if (!branch) std::swap(branch, spare[earlier]);
      }
      if (!branch) branch = next_branch();
      streams_.front(*branch, after);
      if (node.is_enabled) run(node.task, *branch);
      end.join(ends[index] = streams_.front(*branch));
    }
    return end;
  }

 private:
  void run(const NodeTask& task, StreamId branch) {
    if (task.kernel) enqueue_launch(call_.context, *task.kernel, branch);
    if (task.child != nullptr) streams_.front(branch, run(*task.child, StreamClock(streams_.front(branch))));
    if (task.run) task.run(call_, branch);
  }

  /// The launches in one stream come one after the other, so they can share these.
  StreamId next_branch() {
    std::vector<StreamId>& branches = call_.context.graphs.branches[stream_];
    if (used_ == branches.size())
      branches.push_back(streams_.add({.name = "a graph", .is_blocking = false, .is_of_a_graph = true}));
    return branches[used_++];
  }

  ApiCall& call_;
  Streams& streams_;
  StreamId stream_;
  size_t used_ = 0;
};

/// A graph that leaves memory allocated cannot run again until that is freed, unless it frees it by itself.
void release_allocations(ApiCall& call, const ExecutableGraph& executable, StreamId stream) {
  constexpr uint64_t kFreesOnLaunch = 1;
  Context& context = call.context;
  for (const Graph::Node& node : executable.graph.nodes) {
    const size_t region = node.task.region;
    if (node.task.kind != NodeTask::Kind::kAllocate || !context.graphs.allocated.contains(region)) continue;
    if ((executable.flags & kFreesOnLaunch) == 0)
      call.misuse(Status::kInvalidValue, "api", "launches a graph whose last allocation has not been freed",
                  "Free it first, or use cudaGraphInstantiateFlagAutoFreeOnLaunch.",
                  context.memory.origin_of(region));
    enqueue_free(context, region, stream, call.site);
  }
}

void launch_graph(ApiCall& call, Word handle, Word stream_handle) {
  Context& context = call.context;
  // A callback lets other threads in, and they may destroy it.
  const std::shared_ptr<ExecutableGraph> executable = executable_of(call, handle);
  const StreamId stream = call.stream(stream_handle);
  if (const CapturePoint* point = context.graphs.point_of(stream))
    throw CaptureFault(Status::kCaptureUnsupported, point->capture,
                       "is given a stream that is being captured");
  release_allocations(call, *executable, stream);
  const StreamClock start = context.streams.front(stream, executable->latest);
  executable->latest = context.streams.front(stream, GraphLaunch(call, stream).run(executable->graph, start));
}

bool has_a_cycle(const Graph& graph) {
  return graph.order().size() < graph.live_nodes().size() ||
         std::ranges::any_of(graph.nodes, [](const Graph::Node& node) {
           return node.task.child != nullptr && has_a_cycle(*node.task.child);
         });
}

void instantiate_graph(ApiCall& call, Out<Word> made, Word handle, uint64_t flags) {
  constexpr uint64_t kForTheDevice = 4;
  const Graph& graph = graph_of(call, handle);
  if ((flags & kForTheDevice) != 0) call.lack("graphs that kernels launch");
  if (has_a_cycle(graph))
    call.misuse(Status::kInvalidValue, "api", "is given a graph whose edges form a cycle",
                "An edge goes from the node that runs first to the one that waits for it.");
  Graphs& graphs = call.context.graphs;
  const Word executable = graphs.new_handle();
  made.set(executable);
  graphs.executables[executable] =
      std::make_shared<ExecutableGraph>(ExecutableGraph{graph.cloned(), handle, flags});
}

/// These have the numbers of cudaGraphExecUpdateResult.
enum class UpdateResult : int { kSuccess, kOtherTopology = 2, kOtherKind };

/// Pairs the nodes in the order in which they were added. `own` may be half changed after a failure.
UpdateResult update_from(Graph& own, const Graph& other) {
  const std::vector<size_t> nodes = own.live_nodes(), others = other.live_nodes();
  if (nodes.size() != others.size()) return UpdateResult::kOtherTopology;
  const auto are_partners = [&](size_t node, size_t its) {
    return others[std::ranges::lower_bound(nodes, node) - nodes.begin()] == its;
  };
  for (size_t at = 0; at < nodes.size(); ++at) {
    Graph::Node& node = own.nodes[nodes[at]];
    const Graph::Node& partner = other.nodes[others[at]];
    if (!std::ranges::equal(node.after, partner.after, are_partners)) return UpdateResult::kOtherTopology;
    if (node.task.kind != partner.task.kind) return UpdateResult::kOtherKind;
    if (node.task.child == nullptr) {
      node.task = partner.task;
    } else if (const UpdateResult result = update_from(*node.task.child, *partner.task.child);
               result != UpdateResult::kSuccess) {
      return result;
    }
  }
  return UpdateResult::kSuccess;
}

void update_executable(ApiCall& call, Word executable, Word graph, Out<std::array<Word, 3>> info) {
  Graph& own = executable_of(call, executable)->graph;
  Graph changed = own.cloned();
  const UpdateResult result = update_from(changed, graph_of(call, graph));
  info.set_if_asked({word_of(result)});
  require(result == UpdateResult::kSuccess, Status::kGraphUpdateFailure);
  own = std::move(changed);
}

/// Gives as many as there is room for, and their count. With no array, it gives the count of all.
void give_nodes(ApiCall& call, Word graph, const std::vector<size_t>& nodes, Word into, Word edge_data,
                Word count) {
  const size_t room = into != 0 ? call.read<size_t>(count) : 0;
  for (size_t at = 0; at < room; ++at) {
    Out<Word>{call, into + at * sizeof(Word)}.set(at < nodes.size() ? graph + 1 + nodes[at] : 0);
    if (edge_data != 0) Out<Word>{call, edge_data + at * sizeof(Word)}.set(0);
  }
  Out<size_t>{call, count}.set(into != 0 ? std::min(room, nodes.size()) : nodes.size());
}

void get_edges(ApiCall& call, Word handle, Word from, Word to, Word fourth, Word fifth) {
  const Graph& graph = graph_of(call, handle);
  std::vector<size_t> starts, ends;
  for (const size_t node : graph.live_nodes()) {
    starts.insert(starts.end(), graph.nodes[node].after.begin(), graph.nodes[node].after.end());
    ends.resize(starts.size(), node);
  }
  const Word count = call.has_edge_data() ? fifth : fourth;
  give_nodes(call, handle, starts, from, call.has_edge_data() ? fourth : 0, count);
  give_nodes(call, handle, ends, to, 0, count);
}

void get_neighbours(ApiCall& call, Word handle, Word into, Word third, Word fourth) {
  std::vector<size_t> nodes = node_of(call, handle).after;
  const Word graph = handle & ~Graphs::kNodeMask;
  if (call.name == "cudaGraphNodeGetDependentNodes") {
    nodes = graph_of(call, graph).live_nodes();
    std::erase_if(nodes, [&](size_t node) {
      return std::ranges::count(graph_of(call, graph).nodes[node].after, handle - graph - 1) == 0;
    });
  }
  give_nodes(call, graph, nodes, into, call.has_edge_data() ? third : 0,
             call.has_edge_data() ? fourth : third);
}

/// An edge's data can only let a kernel start early, which is allowed and never promised.
void change_edges(ApiCall& call, Word graph, Word from, Word to, Word fourth, Word fifth) {
  const size_t count = call.has_edge_data() ? fifth : fourth;
  const std::vector<size_t> starts = nodes_at(call, graph, from, count),
                            ends = nodes_at(call, graph, to, count);
  for (size_t edge = 0; edge < count; ++edge) {
    std::vector<size_t>& after = graph_of(call, graph).nodes[ends[edge]].after;
    if (call.name == "cudaGraphRemoveDependencies") {
      require(std::erase(after, starts[edge]) > 0);
    } else {
      require(starts[edge] != ends[edge] && std::ranges::count(after, starts[edge]) == 0);
      after.push_back(starts[edge]);
    }
  }
}

/// Writes the nodes and the edges for Graphviz, with none of the details that flags ask for.
void print_graph(ApiCall& call, Word handle, Word path) {
  constexpr std::array kLabels{"KERNEL",     "MEMCPY",       "MEMSET", "HOST", "GRAPH",     "EMPTY",
                               "EVENT_WAIT", "EVENT_RECORD", "",       "",     "MEM_ALLOC", "MEM_FREE"};
  const Graph& graph = graph_of(call, handle);
  std::string text = "digraph dot {\n";
  for (const size_t index : graph.live_nodes()) {
    const NodeTask& task = graph.nodes[index].task;
    text += fmt::format("{0} [label=\"{0}\\n{1}\"];\n", index,
                        task.kernel ? task.kernel->launch.program->name : kLabels.at(word_of(task.kind)));
    for (const size_t earlier : graph.nodes[index].after) text += fmt::format("{} -> {};\n", earlier, index);
  }
  require(call.context.guest.write_file(call.context.guest.text_at(path), text + "}\n"),
          Status::kOperatingSystem);
}

/// A handle is null if the capture that should have made it has failed, and then that is the fault.
[[noreturn]] void refuse_graph_handle(ApiCall& call, Word handle, const std::string& what) {
  if (handle == 0 && call.thread.failed_capture) {
    call.context.observer.on_finding(*std::exchange(call.thread.failed_capture, std::nullopt));
    throw Failure(Status::kInvalidValue);
  }
  call.misuse(Status::kInvalidValue, "api",
              "is given " + what + " that was never made, or has been destroyed",
              "Test what the call that makes it returns, and destroy it once, after its last use.");
}

}  // namespace

Graph& graph_of(ApiCall& call, Word handle) {
  const auto found = call.context.graphs.graphs.find(handle);
  if (found == call.context.graphs.graphs.end()) refuse_graph_handle(call, handle, "a graph");
  return *found->second;
}

std::shared_ptr<ExecutableGraph> executable_of(ApiCall& call, Word handle) {
  const auto found = call.context.graphs.executables.find(handle);
  if (found == call.context.graphs.executables.end())
    refuse_graph_handle(call, handle, "an executable graph");
  return found->second;
}

Graph::Node& node_of(ApiCall& call, Word handle) {
  const auto found = call.context.graphs.graphs.find(handle & ~Graphs::kNodeMask);
  const size_t index = (handle & Graphs::kNodeMask) - 1;
  if (found == call.context.graphs.graphs.end() || index >= found->second->nodes.size() ||
      found->second->nodes[index].is_destroyed)
    refuse_graph_handle(call, handle, "a node");
  return found->second->nodes[index];
}

std::vector<size_t> nodes_at(ApiCall& call, Word graph, Word array, size_t count) {
  graph_of(call, graph);
  std::vector<size_t> nodes;
  for (size_t at = 0; at < count; ++at) {
    const Word handle = call.read<Word>(array + at * sizeof(Word));
    node_of(call, handle);
    if ((handle & ~Graphs::kNodeMask) != graph)
      call.misuse(Status::kInvalidValue, "api", "is given a node of another graph",
                  "An edge stays within one graph.");
    nodes.push_back(handle - graph - 1);
  }
  return nodes;
}

void add_graph_calls(CallTable& table) {
  table.add("cudaGraphCreate", [](ApiCall& call, Out<Word> made) {
    made.set(call.context.graphs.add(std::make_shared<Graph>()));
  });
  table.add("cudaGraphClone", [](ApiCall& call, Out<Word> made, Word graph) {
    made.set(call.context.graphs.add(std::make_shared<Graph>(graph_of(call, graph).cloned())));
  });
  table.add("cudaGraphNodeFindInClone", [](ApiCall& call, Out<Word> found, Word node, Word clone) {
    node_of(call, node);
    require((node & Graphs::kNodeMask) <= graph_of(call, clone).nodes.size());
    found.set(clone + (node & Graphs::kNodeMask));
  });
  table.add("cudaGraphDestroy", [](ApiCall& call, Word graph) {
    require(graph != 0);
    graph_of(call, graph);
    call.context.graphs.graphs.erase(graph);
  });
  table.add("cudaGraphDestroyNode", [](ApiCall& call, Word node) {
    node_of(call, node) = {.is_destroyed = true};
    for (Graph::Node& other : graph_of(call, node & ~Graphs::kNodeMask).nodes)
      std::erase(other.after, (node & Graphs::kNodeMask) - 1);
  });
  table.add("cudaGraphGetNodes", [](ApiCall& call, Word graph, Word into, Word count) {
    give_nodes(call, graph, graph_of(call, graph).live_nodes(), into, 0, count);
  });
  table.add("cudaGraphGetRootNodes", [](ApiCall& call, Word handle, Word into, Word count) {
    const Graph& graph = graph_of(call, handle);
    std::vector<size_t> roots = graph.live_nodes();
    std::erase_if(roots, [&](size_t node) { return !graph.nodes[node].after.empty(); });
    give_nodes(call, handle, roots, into, 0, count);
  });
  table.add("cudaGraphDebugDotPrint", print_graph);
  table.add("cudaGraphGetEdges", get_edges);
  table.add("cudaGraphNodeGetDependencies", get_neighbours);
  table.add("cudaGraphNodeGetDependentNodes", get_neighbours);
  table.add("cudaGraphAddDependencies", change_edges);
  table.add("cudaGraphRemoveDependencies", change_edges);

  table.add("cudaGraphInstantiate", instantiate_graph);
  table.add("cudaGraphInstantiateWithFlags", instantiate_graph);
  table.add("cudaGraphInstantiateWithParams", [](ApiCall& call, Out<Word> made, Word graph, Word parameters) {
    constexpr size_t kOffsetOfResults = 16;
    instantiate_graph(call, made, graph, call.read<uint64_t>(parameters));
    Out<std::array<int, 3>>{call, parameters + kOffsetOfResults}.set({});
  });
  table.add("cudaGraphExecGetFlags", [](ApiCall& call, Word executable, Out<uint64_t> flags) {
    flags.set(executable_of(call, executable)->flags);
  });
  table.add("cudaGraphExecUpdate", update_executable);
  table.add("cudaGraphUpload", [](ApiCall& call, Word executable, Word stream) {
    call.context.streams.front(call.stream(stream), executable_of(call, executable)->latest);
  });
  table.add("cudaGraphLaunch", launch_graph);
  table.add("cudaGraphExecDestroy", [](ApiCall& call, Word executable) {
    require(executable != 0);
    executable_of(call, executable);
    call.context.graphs.executables.erase(executable);
  });
}

}  // namespace pixelrace::emu
