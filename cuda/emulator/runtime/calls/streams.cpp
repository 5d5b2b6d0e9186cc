// Streams, events and callbacks.
#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/graph_calls.hpp"

namespace pixelrace::emu {
namespace {

constexpr unsigned kNonBlocking = 1, kNoTiming = 2, kExternal = 1;
constexpr int kHighestPriority = -5;
/// The call waits so long for its callback, which keeps a run the same each time. One that takes longer may
/// be waiting for the caller.
constexpr std::chrono::milliseconds kPatienceForACallback(200);

void create_stream(ApiCall& call, Out<Word> made, unsigned flags, int priority) {
  require(flags <= kNonBlocking);
  Streams& streams = call.context.streams;
  made.set(kFirstStreamHandle +
           streams.add({fmt::format("stream {}", ++call.context.created_streams), flags != kNonBlocking,
                        std::clamp(priority, kHighestPriority, 0)}));
}

void destroy_stream(ApiCall& call, Word handle) {
  const StreamId stream = call.stream(handle);
  require(handle >= kFirstStreamHandle, Status::kInvalidHandle);
  call.context.streams[stream].is_destroyed = true;
}

void create_event(ApiCall& call, Out<Word> made, unsigned flags) {
  made.set(kFirstEventHandle + call.context.events.size());
  call.context.events.push_back({(flags & kNoTiming) == 0});
}

/// An event that was recorded in a capture stands for nothing that runs.
const StreamClock& clock_of_event(ApiCall& call, Word handle) {
  const StreamEvent& event = event_of(call, handle);
  require(event.point.capture == nullptr);
  return event.clock;
}

void record_in_stream(Context& context, StreamEvent& event, StreamId stream) {
  event.point = {};
  event.clock = context.streams.front(stream);
  event.time = std::make_shared<Clock::time_point>();
  context.mark(event.clock, [time = event.time] { *time = Clock::now(); });
}

void record_event(ApiCall& call, Word handle, Word stream_handle, unsigned flags) {
  StreamEvent& event = event_of(call, handle);
  const StreamId stream = call.stream(stream_handle);
  const CapturePoint* point = call.context.graphs.point_of(stream);
  if (point == nullptr) return record_in_stream(call.context, event, stream);
  if (flags == kExternal)
    return call.context.graphs.capture(stream, event_task(call, NodeTask::Kind::kRecord, handle));
  require(!point->capture->fault, Status::kCaptureInvalidated);
  event.point = *point;
}

/// A stream that waits for a captured event joins that capture.
void wait_for_event(ApiCall& call, Word stream_handle, Word handle, unsigned flags) {
  Graphs& graphs = call.context.graphs;
  const StreamId stream = call.stream(stream_handle);
  const StreamEvent& event = event_of(call, handle);
  const std::shared_ptr<Capture> capture = event.point.capture;
  const CapturePoint* own = graphs.point_of(stream);
  if (own != nullptr && flags == kExternal)
    return graphs.capture(stream, event_task(call, NodeTask::Kind::kWait, handle));
  if (own != nullptr && own->capture != capture && (capture != nullptr || event.time != nullptr))
    throw CaptureFault(capture == nullptr   ? Status::kCaptureIsolation
                       : capture->has_ended ? Status::kInvalidValue
                                            : Status::kCaptureMerge,
                       own->capture, "waits for an event that was not recorded in the same capture");
  if (capture == nullptr) {
    call.context.streams.front(stream, event.clock);
    return;
  }
  require(!capture->has_ended);
  if (stream == kLegacyStream)
    throw CaptureFault(Status::kCaptureImplicit, capture,
                       "draws in the default stream, which cannot be captured");
  CapturePoint& joined = graphs.capturing[stream];
  joined.capture = capture;
  join_nodes(joined.after, event.point.after);
}

void get_elapsed_time(ApiCall& call, Out<float> milliseconds, Word start, Word end) {
  const StreamEvent &first = event_of(call, start), &last = event_of(call, end);
  require(first.point.capture == nullptr && last.point.capture == nullptr);
  require(first.is_timed && last.is_timed && first.time != nullptr && last.time != nullptr,
          Status::kInvalidHandle);
  call.context.query(first.clock);
  call.context.query(last.clock);
  call.context.observer.on_note(
      "The times between events are the emulator's, and say nothing of a card's speed.");
  milliseconds.set(std::chrono::duration<float, std::milli>(*last.time - *first.time).count());
}

class CallbackRun final : public StreamOperation {
 public:
  CallbackRun(Context& context, WorkPtr work, std::shared_ptr<Callback> callback)
      : context_(context), work_(std::move(work)), callback_(std::move(callback)) {}

  Outcome resume() override {
    const bool gets_the_status = callback_->words[2] != 0;
    if (callback_->has_returned || (!is_posted_ && context_.breakdown && !gets_the_status)) {
      context_.note_awaited(work_->end());
      callback_->has_returned = true;
      return Outcome::kEnded;
    }
    if (!std::exchange(is_posted_, true)) {
      // It may tell any other thread that the stream has got this far.
      context_.note_awaited(work_->after);
      callback_->words[4] =
          static_cast<Word>(context_.breakdown ? context_.breakdown->status : Status::kSuccess);
      context_.callbacks.push_back(callback_);
      context_.changed.notify_all();
    }
    return Outcome::kWaits;
  }

 private:
  Context& context_;
  WorkPtr work_;
  std::shared_ptr<Callback> callback_;
  bool is_posted_ = false;
};

void enqueue_callback(ApiCall& call, const WorkPtr& work, const Callback& wanted) {
  Context& context = call.context;
  if (!std::exchange(context.has_callback_thread, true)) {
    call.thread.connection.add({preload::Command::Kind::kStartCallbacks});
    call.thread.connection.flush();
  }
  const auto callback = std::make_shared<Callback>(wanted);
  context.enqueue(work->after, work->tick, std::make_unique<CallbackRun>(context, work, callback));
  if (context.callbacks.size() == 1 && context.callbacks.front() == callback)
    context.wait_until([&] { return callback->has_returned; }, kPatienceForACallback);
}

void add_callback(ApiCall& call, Word handle, Word function, Word data) {
  require(function != 0);
  const StreamId stream = call.stream(handle);
  const Callback callback{{function, data, call.name == "cudaStreamAddCallback" ? 1U : 0U, handle}};
  const auto enqueue = [callback, name = call.name, site = call.site](ApiCall& now, StreamId into) {
    enqueue_callback(now, now.context.issue(into, name, site), callback);
  };
  if (call.context.graphs.point_of(stream) == nullptr) return enqueue(call, stream);
  call.context.graphs.capture(
      stream,
      {.kind = NodeTask::Kind::kHost, .run = enqueue, .parameters = bytes_in(std::array{function, data})});
}

}  // namespace

StreamEvent& event_of(ApiCall& call, Word handle) {
  std::vector<StreamEvent>& events = call.context.events;
  const Word index = handle - kFirstEventHandle;
  if (index >= events.size() || events[index].is_destroyed)
    call.misuse(Status::kInvalidHandle, "api",
                index >= events.size() ? "is given an event that was never created"
                                       : "is given an event that has been destroyed",
                "An event lives from cudaEventCreate to cudaEventDestroy or cudaDeviceReset.");
  return events[index];
}

NodeTask event_task(ApiCall& call, NodeTask::Kind kind, Word event) {
  event_of(call, event);
  const auto run = [kind, event](ApiCall& launch, StreamId stream) {
    if (kind == NodeTask::Kind::kRecord)
      return record_in_stream(launch.context, event_of(launch, event), stream);
    launch.context.streams.front(stream, event_of(launch, event).clock);
  };
  return {.kind = kind, .run = run, .parameters = bytes_in(event)};
}

void add_stream_calls(CallTable& table) {
  table.add("cudaStreamCreate", [](ApiCall& call, Out<Word> made) { create_stream(call, made, 0, 0); });
  table.add("cudaStreamCreateWithFlags",
            [](ApiCall& call, Out<Word> made, unsigned flags) { create_stream(call, made, flags, 0); });
  table.add("cudaStreamCreateWithPriority", create_stream);
  table.add("cudaStreamDestroy", destroy_stream);
  table.add("cudaStreamSynchronize", [](ApiCall& call, Word stream) {
    call.context.wait(call.context.streams.end_of(call.stream(stream)));
  });
  table.add("cudaStreamQuery", [](ApiCall& call, Word stream) {
    call.context.query(call.context.streams.end_of(call.stream(stream)));
  });
  table.add("cudaStreamWaitEvent", wait_for_event);
  table.add("cudaStreamGetFlags", [](ApiCall& call, Word stream, Out<unsigned> flags) {
    flags.set(call.context.streams[call.stream(stream)].is_blocking ? 0 : kNonBlocking);
  });
  table.add("cudaStreamGetPriority", [](ApiCall& call, Word stream, Out<int> priority) {
    priority.set(call.context.streams[call.stream(stream)].priority);
  });
  table.add("cudaStreamGetId",
            [](ApiCall& call, Word stream, Out<uint64_t> number) { number.set(call.stream(stream)); });
  table.add("cudaDeviceGetStreamPriorityRange", [](ApiCall&, Out<int> least, Out<int> greatest) {
    least.set_if_asked(0);
    greatest.set_if_asked(kHighestPriority);
  });
  table.add("cudaLaunchHostFunc", add_callback);
  table.add("cudaStreamAddCallback", add_callback);

  table.add("cudaEventCreate", [](ApiCall& call, Out<Word> made) { create_event(call, made, 0); });
  table.add("cudaEventCreateWithFlags", create_event);
  table.add("cudaEventDestroy",
            [](ApiCall& call, Word event) { event_of(call, event) = {.is_destroyed = true}; });
  table.add("cudaEventRecord",
            [](ApiCall& call, Word event, Word stream) { record_event(call, event, stream, 0); });
  table.add("cudaEventRecordWithFlags", record_event);
  table.add("cudaEventSynchronize",
            [](ApiCall& call, Word event) { call.context.wait(clock_of_event(call, event)); });
  table.add("cudaEventQuery",
            [](ApiCall& call, Word event) { call.context.query(clock_of_event(call, event)); });
  table.add("cudaEventElapsedTime", get_elapsed_time);
}

}  // namespace pixelrace::emu
