// The calls that add or change one node. Each captures the stream's call that does the same.
#include "cuda/emulator/runtime/calls/graph_calls.hpp"

namespace pixelrace::emu {
namespace {

using NodeKind = NodeTask::Kind;
/// These are the call's words that say what the node does.
using NodeWords = std::array<Word, 5>;
using MakeTask = NodeTask (*)(ApiCall&, const NodeWords&);

/// The task does what `enqueue` puts into the stream with this handle.
NodeTask captured_task(ApiCall& call, NodeKind kind, std::vector<uint8_t> parameters,
                       const std::function<void(Word)>& enqueue) {
  Graphs& graphs = call.context.graphs;
  if (!graphs.stream_of_new_nodes) graphs.stream_of_new_nodes = call.context.streams.add({"a graph", false});
  const StreamId stream = *graphs.stream_of_new_nodes;
  const auto graph = std::make_shared<Graph>();
  graphs.capturing[stream] = {std::make_shared<Capture>(Capture{graph})};
  try {
    enqueue(kFirstStreamHandle + stream);
  } catch (const Failure&) {
    graphs.capturing.erase(stream);
    throw;
  }
  graphs.capturing.erase(stream);
  NodeTask task = graph->nodes.empty() ? NodeTask() : std::move(graph->nodes[0].task);
  task.kind = kind;
  task.parameters = std::move(parameters);
  return task;
}

template <size_t kBytes>
std::vector<uint8_t> structure_at(ApiCall& call, Word address) {
  return bytes_in(call.read<std::array<uint8_t, kBytes>>(address));
}

NodeTask kernel_task(ApiCall& call, const NodeWords& given) {
  return captured_task(call, NodeKind::kKernel, {},
                       [&](Word stream) { launch_as_node(call, given[0], stream); });
}

NodeTask box_copy_task(ApiCall& call, const NodeWords& given) {
  return captured_task(call, NodeKind::kCopy, structure_at<160>(call, given[0]), [&](Word stream) {
    call.run_as("cudaMemcpy3D", {given[0], stream});
  });
}

NodeTask row_copy_task(ApiCall& call, const NodeWords& given) {
  return captured_task(call, NodeKind::kCopy, {}, [&](Word stream) {
    call.run_as("cudaMemcpy", {given[0], given[1], given[2], given[3], stream});
  });
}

NodeTask symbol_copy_task(ApiCall& call, const NodeWords& given) {
  return captured_task(call, NodeKind::kCopy, {}, [&](Word stream) {
    call.run_as(call.name.ends_with("ToSymbol") ? "cudaMemcpyToSymbol" : "cudaMemcpyFromSymbol",
                {given[0], given[1], given[2], given[3], given[4], stream});
  });
}

NodeTask fill_task(ApiCall& call, const NodeWords& given) {
  return captured_task(call, NodeKind::kFill, structure_at<40>(call, given[0]),
                       [&](Word stream) { fill_as_node(call, given[0], stream); });
}

NodeTask host_task(ApiCall& call, const NodeWords& given) {
  const auto callback = call.read<std::array<Word, 2>>(given[0]);
  return captured_task(call, NodeKind::kHost, bytes_in(callback), [&](Word stream) {
    call.run_as("cudaLaunchHostFunc", {stream, callback[0], callback[1]});
  });
}

NodeTask child_task(ApiCall& call, const NodeWords& given) {
  return {.kind = NodeKind::kChild, .child = std::make_shared<Graph>(graph_of(call, given[0]).cloned())};
}

NodeTask empty_task(ApiCall& /*call*/, const NodeWords& /*given*/) { return {}; }

NodeTask wait_task(ApiCall& call, const NodeWords& given) {
  return event_task(call, NodeKind::kWait, given[0]);
}

NodeTask record_task(ApiCall& call, const NodeWords& given) {
  return event_task(call, NodeKind::kRecord, given[0]);
}

/// The address is a result, within cudaMemAllocNodeParams.
NodeTask allocation_task(ApiCall& call, const NodeWords& given) {
  constexpr size_t kOffsetOfSize = 104, kOffsetOfAddress = 112;
  const auto bytes = call.read<size_t>(given[0] + kOffsetOfSize);
  require(bytes > 0);
  NodeTask task = captured_task(call, NodeKind::kAllocate, {}, [&](Word stream) {
    call.run_as("cudaMallocAsync", {given[0] + kOffsetOfAddress, bytes, stream});
  });
  task.parameters = structure_at<kOffsetOfAddress + sizeof(Word)>(call, given[0]);
  return task;
}

NodeTask free_task(ApiCall& call, const NodeWords& given) {
  return captured_task(call, NodeKind::kFree, bytes_in(given[0]), [&](Word stream) {
    call.run_as("cudaFreeAsync", {given[0], stream});
  });
}

/// This takes a cudaGraphNodeParams, which has the kind and then a union.
NodeTask any_task(ApiCall& call, const NodeWords& given) {
  constexpr size_t kOffsetOfUnion = 16, kOffsetInCopy = 16;
  const Word inner = given[0] + kOffsetOfUnion, first = call.read<Word>(inner);
  switch (call.read<NodeKind>(given[0])) {
    case NodeKind::kKernel:
      return kernel_task(call, {inner});
    case NodeKind::kCopy:
      return box_copy_task(call, {inner + kOffsetInCopy});
    case NodeKind::kFill:
      return fill_task(call, {inner});
    case NodeKind::kHost:
      return host_task(call, {inner});
    case NodeKind::kChild:
      return child_task(call, {first});
    case NodeKind::kEmpty:
      return {};
    case NodeKind::kWait:
      return wait_task(call, {first});
    case NodeKind::kRecord:
      return record_task(call, {first});
    case NodeKind::kAllocate:
      return allocation_task(call, {inner});
    case NodeKind::kFree:
      return free_task(call, {first});
  }
  call.lack("conditional nodes and semaphores in graphs");
}

template <MakeTask kMake>
void add_node(ApiCall& call, Out<Word> made, Word graph, Word earlier, size_t count, Word a, Word b, Word c,
              Word d, Word e) {
  std::vector<size_t> after = nodes_at(call, graph, earlier, count);
  std::vector<Graph::Node>& nodes = graph_of(call, graph).nodes;
  require(nodes.size() < Graphs::kNodeMask, Status::kOutOfMemory);
  nodes.push_back({kMake(call, {a, b, c, d, e}), std::move(after)});
  made.set(graph + nodes.size());
}

void replace_task(Graph::Node& node, NodeTask task) {
  require(task.kind == node.task.kind);
  if (task.kernel && node.task.kernel) task.kernel->is_cooperative = node.task.kernel->is_cooperative;
  node.task = std::move(task);
}

template <MakeTask kMake>
void set_node(ApiCall& call, Word node, Word a, Word b, Word c, Word d, Word e) {
  replace_task(node_of(call, node), kMake(call, {a, b, c, d, e}));
}

Graph::Node& executable_node(ApiCall& call, Word handle, Word node) {
  ExecutableGraph& executable = *executable_of(call, handle);
  if (node - executable.source - 1 >= executable.graph.nodes.size())
    call.misuse(Status::kInvalidValue, "api", "is given no node of the graph that was instantiated",
                "Use the node's handle in that very graph.");
  return executable.graph.nodes[node - executable.source - 1];
}

template <MakeTask kMake>
void set_executable_node(ApiCall& call, Word executable, Word node, Word a, Word b, Word c, Word d, Word e) {
  replace_task(executable_node(call, executable, node), kMake(call, {a, b, c, d, e}));
}

template <NodeKind kKind>
void get_node(ApiCall& call, Word node, Word into) {
  const NodeTask& task = node_of(call, node).task;
  require(task.kind == kKind);
  if (task.kernel) return give_kernel_parameters(call, *task.kernel, into);
  if (task.parameters.empty()) call.lack(call.name + " for a node that was not made from such parameters");
  call.write_bytes(into, task.parameters);
}

}  // namespace

void add_graph_node_calls(CallTable& table) {
  table.add("cudaGraphAddKernelNode", add_node<kernel_task>);
  table.add("cudaGraphKernelNodeSetParams", set_node<kernel_task>);
  table.add("cudaGraphExecKernelNodeSetParams", set_executable_node<kernel_task>);
  table.add("cudaGraphKernelNodeGetParams", get_node<NodeKind::kKernel>);
  table.add("cudaGraphAddMemcpyNode", add_node<box_copy_task>);
  table.add("cudaGraphMemcpyNodeSetParams", set_node<box_copy_task>);
  table.add("cudaGraphExecMemcpyNodeSetParams", set_executable_node<box_copy_task>);
  table.add("cudaGraphMemcpyNodeGetParams", get_node<NodeKind::kCopy>);
  table.add("cudaGraphAddMemcpyNode1D", add_node<row_copy_task>);
  table.add("cudaGraphMemcpyNodeSetParams1D", set_node<row_copy_task>);
  table.add("cudaGraphExecMemcpyNodeSetParams1D", set_executable_node<row_copy_task>);
  table.add("cudaGraphAddMemcpyNodeToSymbol", add_node<symbol_copy_task>);
  table.add("cudaGraphMemcpyNodeSetParamsToSymbol", set_node<symbol_copy_task>);
  table.add("cudaGraphExecMemcpyNodeSetParamsToSymbol", set_executable_node<symbol_copy_task>);
  table.add("cudaGraphAddMemcpyNodeFromSymbol", add_node<symbol_copy_task>);
  table.add("cudaGraphMemcpyNodeSetParamsFromSymbol", set_node<symbol_copy_task>);
  table.add("cudaGraphExecMemcpyNodeSetParamsFromSymbol", set_executable_node<symbol_copy_task>);
  table.add("cudaGraphAddMemsetNode", add_node<fill_task>);
  table.add("cudaGraphMemsetNodeSetParams", set_node<fill_task>);
  table.add("cudaGraphExecMemsetNodeSetParams", set_executable_node<fill_task>);
  table.add("cudaGraphMemsetNodeGetParams", get_node<NodeKind::kFill>);
  table.add("cudaGraphAddHostNode", add_node<host_task>);
  table.add("cudaGraphHostNodeSetParams", set_node<host_task>);
  table.add("cudaGraphExecHostNodeSetParams", set_executable_node<host_task>);
  table.add("cudaGraphHostNodeGetParams", get_node<NodeKind::kHost>);
  table.add("cudaGraphAddEventWaitNode", add_node<wait_task>);
  table.add("cudaGraphEventWaitNodeSetEvent", set_node<wait_task>);
  table.add("cudaGraphExecEventWaitNodeSetEvent", set_executable_node<wait_task>);
  table.add("cudaGraphEventWaitNodeGetEvent", get_node<NodeKind::kWait>);
  table.add("cudaGraphAddEventRecordNode", add_node<record_task>);
  table.add("cudaGraphEventRecordNodeSetEvent", set_node<record_task>);
  table.add("cudaGraphExecEventRecordNodeSetEvent", set_executable_node<record_task>);
  table.add("cudaGraphEventRecordNodeGetEvent", get_node<NodeKind::kRecord>);
  table.add("cudaGraphAddEmptyNode", add_node<empty_task>);
  table.add("cudaGraphAddMemAllocNode", add_node<allocation_task>);
  table.add("cudaGraphMemAllocNodeGetParams", get_node<NodeKind::kAllocate>);
  table.add("cudaGraphAddMemFreeNode", add_node<free_task>);
  table.add("cudaGraphMemFreeNodeGetParams", get_node<NodeKind::kFree>);
  table.add("cudaGraphAddChildGraphNode", add_node<child_task>);
  table.add("cudaGraphExecChildGraphNodeSetParams", set_executable_node<child_task>);
  table.add("cudaGraphChildGraphNodeGetGraph", [](ApiCall& call, Word node, Out<Word> graph) {
    const std::shared_ptr<Graph> child = node_of(call, node).task.child;
    require(child != nullptr);
    graph.set(call.context.graphs.add(child));
  });
  table.add("cudaGraphAddNode",
            [](ApiCall& call, Out<Word> made, Word graph, Word earlier, Word fourth, Word fifth, Word sixth) {
              const bool is_later = call.has_edge_data();
              add_node<any_task>(call, made, graph, earlier, is_later ? fifth : fourth,
                                 is_later ? sixth : fifth, 0, 0, 0, 0);
            });
  table.add("cudaGraphNodeSetParams", set_node<any_task>);
  table.add("cudaGraphExecNodeSetParams", set_executable_node<any_task>);
  table.add("cudaGraphNodeGetType",
            [](ApiCall& call, Word node, Out<NodeKind> kind) { kind.set(node_of(call, node).task.kind); });
  table.add("cudaGraphKernelNodeSetAttribute", [](ApiCall& call, Word node, int attribute, Word value) {
    std::optional<KernelRequest>& kernel = node_of(call, node).task.kernel;
    require(kernel.has_value());
    apply_launch_attribute(call, *kernel, attribute, value);
  });
  table.add("cudaGraphNodeSetEnabled", [](ApiCall& call, Word executable, Word node, unsigned is_enabled) {
    executable_node(call, executable, node).is_enabled = is_enabled != 0;
  });
  table.add("cudaGraphNodeGetEnabled",
            [](ApiCall& call, Word executable, Word node, Out<unsigned> is_enabled) {
              is_enabled.set(executable_node(call, executable, node).is_enabled ? 1 : 0);
            });
}

}  // namespace pixelrace::emu
