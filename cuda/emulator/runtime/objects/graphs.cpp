#include "cuda/emulator/runtime/objects/graphs.hpp"

#include <queue>

namespace pixelrace::emu {

Graph Graph::cloned() const {
  Graph copy = *this;
  for (Node& node : copy.nodes) {
    if (node.task.child != nullptr) node.task.child = std::make_shared<Graph>(node.task.child->cloned());
  }
  return copy;
}

std::vector<size_t> Graph::live_nodes() const {
  std::vector<size_t> live;
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (!nodes[index].is_destroyed) live.push_back(index);
  }
  return live;
}

/// Of the nodes that are ready, the oldest goes first. So a graph that lacks an edge mostly does what was
/// meant, and only the race is reported.
std::vector<size_t> Graph::order() const {
  std::vector<std::vector<size_t>> followers(nodes.size());
  std::vector<size_t> missing(nodes.size()), sorted;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (const size_t index : live_nodes()) {
    for (const size_t earlier : nodes[index].after) followers[earlier].push_back(index);
    missing[index] = nodes[index].after.size();
    if (missing[index] == 0) ready.push(index);
  }
  while (!ready.empty()) {
    sorted.push_back(ready.top());
    ready.pop();
    for (const size_t follower : followers[sorted.back()]) {
      if (--missing[follower] == 0) ready.push(follower);
    }
  }
  return sorted;
}

void Graphs::capture(StreamId stream, NodeTask task) {
  CapturePoint& point = capturing.at(stream);
  if (point.capture->fault) throw Failure(Status::kCaptureInvalidated);
  std::vector<Graph::Node>& nodes = point.capture->graph->nodes;
  nodes.push_back({std::move(task), std::move(point.after)});
  point.after = {nodes.size() - 1};
}

}  // namespace pixelrace::emu
