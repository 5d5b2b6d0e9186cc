// What the calls about graphs and captures share with those whose work can become a node.
#pragma once

#include "cuda/emulator/runtime/calls/call.hpp"

namespace pixelrace::emu {

/// These throw Failure for a handle that names no such thing.
Graph& graph_of(ApiCall& call, Word handle);
std::shared_ptr<ExecutableGraph> executable_of(ApiCall& call, Word handle);
Graph::Node& node_of(ApiCall& call, Word handle);
StreamEvent& event_of(ApiCall& call, Word handle);
/// Reads an array of the program's, and gives the indices of its nodes in the graph.
std::vector<size_t> nodes_at(ApiCall& call, Word graph, Word array, size_t count);
void join_nodes(std::vector<size_t>& nodes, const std::vector<size_t>& more);

/// Throws CaptureFault if a capture forbids the call, whose first word is given.
void check_against_captures(ApiCall& call, Word first);
Finding capture_finding(ApiCall& call, const char* what, Site beginning);

/// These take the address of a cudaKernelNodeParams or a cudaMemsetParams, and a stream's handle.
void launch_as_node(ApiCall& call, Word parameters, Word stream);
void fill_as_node(ApiCall& call, Word parameters, Word stream);
void give_kernel_parameters(ApiCall& call, const KernelRequest& request, Word into);
void apply_launch_attribute(ApiCall& call, KernelRequest& request, int attribute, Word value);
NodeTask event_task(ApiCall& call, NodeTask::Kind kind, Word event);

void enqueue_launch(Context& context, KernelRequest request, StreamId stream);
void enqueue_free(Context& context, size_t region, StreamId stream, Site site);

}  // namespace pixelrace::emu
