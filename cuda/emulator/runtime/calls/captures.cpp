// Stream capture, and the calls that spoil it. A program may fall back on plain launches, so such a call is
// reported only if the program ends there, or uses the graph that it never got.
#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/graph_calls.hpp"

namespace pixelrace::emu {
namespace {

void begin_capture(ApiCall& call, Word handle, Capture::Mode mode, std::optional<Word> graph,
                   std::vector<size_t> after) {
  Graphs& graphs = call.context.graphs;
  const StreamId stream = call.stream(handle);
  require(mode >= Capture::Mode::kGlobal && mode <= Capture::Mode::kRelaxed);
  if (stream == kLegacyStream) {
    call.thread.failed_capture =
        capture_finding(call, "is given the default stream, which cannot be captured", call.site);
    throw Failure(Status::kCaptureUnsupported);
  }
  require(graphs.point_of(stream) == nullptr, Status::kIllegalState);
  if (!graph) graph = graphs.add(std::make_shared<Graph>());
  const Capture capture{graphs.graphs.at(*graph), *graph, stream, &call.thread, mode, call.site};
  graphs.capturing[stream] = {std::make_shared<Capture>(capture), std::move(after)};
}

/// Says whether the origin waits for all that the other streams have captured.
bool has_joined(const Graphs& graphs, const CapturePoint& origin) {
  const Graph& graph = *origin.capture->graph;
  std::vector<bool> is_awaited(graph.nodes.size());
  for (std::vector<size_t> open = origin.after; !open.empty();) {
    const size_t node = open.back();
    open.pop_back();
    if (!is_awaited[node])
      open.insert(open.end(), graph.nodes[node].after.begin(), graph.nodes[node].after.end());
    is_awaited[node] = true;
  }
  return std::ranges::all_of(graphs.capturing, [&](const auto& each) {
    return each.second.capture != origin.capture ||
           std::ranges::all_of(each.second.after, [&](size_t node) { return is_awaited[node]; });
  });
}

void end_capture(ApiCall& call, Word handle, Out<Word> made) {
  Graphs& graphs = call.context.graphs;
  const StreamId stream = call.stream(handle);
  const CapturePoint* point = graphs.point_of(stream);
  require(point != nullptr, Status::kIllegalState);
  const std::shared_ptr<Capture> capture = point->capture;
  if (stream != capture->origin)
    throw CaptureFault(Status::kCaptureUnmatched, capture, "is given another stream than the one that began");
  if (capture->mode != Capture::Mode::kRelaxed && capture->thread != &call.thread)
    throw CaptureFault(Status::kCaptureWrongThread, capture,
                       "is called by another thread than the one that began");
  const Status status = capture->fault               ? Status::kCaptureInvalidated
                        : has_joined(graphs, *point) ? Status::kSuccess
                                                     : Status::kCaptureUnjoined;
  if (status == Status::kCaptureUnjoined) {
    capture->fault =
        capture_finding(call, "finds a stream that has forked off and not been joined", capture->site);
    capture->fault->hint = "Record an event at the end of that stream, and let the first stream wait for it.";
  }
  capture->has_ended = true;
  capture->graph = nullptr;
  std::erase_if(graphs.capturing, [&](const auto& each) { return each.second.capture == capture; });
  made.set_if_asked(capture->fault ? 0 : capture->handle);
  if (!capture->fault) return;
  graphs.graphs.erase(capture->handle);
  call.thread.failed_capture = capture->fault;
  throw Failure(status);
}

/// Returns null unless the stream is being captured.
const CapturePoint* give_capture_status(ApiCall& call, Word handle, Out<int> status) {
  const StreamId stream = call.stream(handle);
  require(stream != kLegacyStream || call.context.capture_in_a_blocking_stream() == nullptr,
          Status::kCaptureImplicit);
  const CapturePoint* point = call.context.graphs.point_of(stream);
  status.set(point == nullptr ? 0 : point->capture->fault ? 2 : 1);
  return point;
}

void get_capture_info(ApiCall& call, Word stream, Out<int> status, Out<Word> number, Out<Word> graph,
                      Out<Word> nodes, Word sixth, Word seventh) {
  const CapturePoint* point = give_capture_status(call, stream, status);
  if (point == nullptr || point->capture->fault) return;
  const bool has_edge_data = call.context.major_version > 12 || call.version == 3;
  const Word handle = point->capture->handle;
  std::vector<Word> handles = point->after;
  for (Word& node : handles) node += handle + 1;
  number.set_if_asked(handle);
  graph.set_if_asked(handle);
  const std::span bytes(reinterpret_cast<const uint8_t*>(handles.data()), handles.size() * sizeof(Word));
  if (nodes.address != 0) nodes.set(call.lend(bytes));
  if (has_edge_data && sixth != 0) Out<Word>{call, sixth}.set(call.lend(std::vector<uint8_t>(bytes.size())));
  Out<size_t>{call, has_edge_data ? seventh : sixth}.set_if_asked(handles.size());
}

void update_dependencies(ApiCall& call, Word stream, Word nodes, Word third, Word fourth, Word fifth) {
  CapturePoint* point = call.context.graphs.point_of(call.stream(stream));
  require(point != nullptr, Status::kIllegalState);
  const bool is_later = call.has_edge_data();
  const std::vector<size_t> given = nodes_at(call, point->capture->handle, nodes, is_later ? fourth : third);
  if (static_cast<unsigned>(is_later ? fifth : fourth) != 0) point->after.clear();
  join_nodes(point->after, given);
}

bool is_among(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

/// Unless a capture is relaxed, these are forbidden on any stream.
bool is_unsafe_during_a_capture(const std::string& name) {
  return (name.starts_with("cudaMalloc") && !name.ends_with("Async")) ||
         (name.starts_with("cudaFree") && !name.ends_with("Async")) ||
         is_among(name, {"cudaHostAlloc", "cudaStreamSynchronize", "cudaStreamQuery", "cudaEventSynchronize",
                         "cudaEventQuery"});
}

}  // namespace

Finding capture_finding(ApiCall& call, const char* what, Site beginning) {
  Observer& observer = call.context.observer;
  Finding made{
      .kind = "api",
      .verdict = Verdict::kFault,
      .message =
          fmt::format("{}{} {}, so the capture gives no graph.", call.name, observer.at(call.site), what),
      .hint =
          "Capture only launches and Async calls, in streams that you have created. Allocate before the "
          "capture, and wait after the graph's launch.",
      .places = {{observer.line_of(call.site), std::string("it ") + what}}};
  if (beginning != call.site)
    made.places.insert(made.places.begin(), {observer.line_of(beginning), "the capture begins here"});
  return made;
}

void check_against_captures(ApiCall& call, Word first) {
  Context& context = call.context;
  if (context.graphs.capturing.empty()) return;
  if (is_among(call.name, {"cudaStreamSynchronize", "cudaStreamQuery", "cudaStreamAddCallback"})) {
    if (const CapturePoint* point = context.graphs.point_of(call.stream(first)))
      throw CaptureFault(Status::kCaptureUnsupported, point->capture,
                         "is given a stream that is being captured");
  }
  if (is_among(call.name, {"cudaEventSynchronize", "cudaEventQuery"})) {
    if (const std::shared_ptr<Capture> capture = event_of(call, first).point.capture;
        capture && !capture->has_ended)
      throw CaptureFault(Status::kCapturedEvent, capture, "is given an event that is only being captured");
  }
  for (const auto& [stream, point] : context.graphs.capturing) {
    const Capture::Mode own = call.thread.capture_mode, mode = point.capture->mode;
    const bool is_strict = point.capture->thread == &call.thread
                               ? own != Capture::Mode::kRelaxed && mode != Capture::Mode::kRelaxed
                               : own == Capture::Mode::kGlobal && mode == Capture::Mode::kGlobal;
    if (call.name == "cudaDeviceSynchronize" || (is_strict && is_unsafe_during_a_capture(call.name)))
      throw CaptureFault(Status::kCaptureUnsupported, point.capture,
                         "is called while a stream is being captured");
  }
}

void join_nodes(std::vector<size_t>& nodes, const std::vector<size_t>& more) {
  for (const size_t node : more) {
    if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
  }
}

void add_capture_calls(CallTable& table) {
  table.add("cudaStreamBeginCapture", [](ApiCall& call, Word stream, Capture::Mode mode) {
    begin_capture(call, stream, mode, std::nullopt, {});
  });
  table.add("cudaStreamBeginCaptureToGraph", [](ApiCall& call, Word stream, Word graph, Word nodes,
                                                Word /*edge_data*/, size_t count, Capture::Mode mode) {
    begin_capture(call, stream, mode, graph, nodes_at(call, graph, nodes, count));
  });
  table.add("cudaStreamEndCapture", end_capture);
  table.add("cudaStreamIsCapturing",
            [](ApiCall& call, Word stream, Out<int> status) { give_capture_status(call, stream, status); });
  table.add("cudaStreamGetCaptureInfo", get_capture_info);
  table.add("cudaStreamUpdateCaptureDependencies", update_dependencies);
  table.add("cudaThreadExchangeStreamCaptureMode", [](ApiCall& call, Out<Capture::Mode> mode) {
    mode.set(std::exchange(call.thread.capture_mode, call.read<Capture::Mode>(mode.address)));
  });
}

}  // namespace pixelrace::emu
