#include "cuda/emulator/runtime/context.hpp"

#include "cuda/emulator/runtime/stream_races.hpp"

namespace pixelrace::emu {
namespace {

class Immediate final : public StreamOperation {
 public:
  explicit Immediate(std::function<void()> work) : work_(std::move(work)) {}
  Outcome resume() override {
    work_();
    return Outcome::kEnded;
  }

 private:
  std::function<void()> work_;
};

}  // namespace

Context::Context(Guest& process, Observer& ear, Recording* recording) : guest(process), observer(ear) {
  if (recording != nullptr)
    recorder.emplace(*recording, RecordedProcess{memory, modules, streams, observer, progress});
  progress.begin("", 0);
  for (const Guest::Mapping& mapping : guest.mappings()) {
    if (mapping.path.find("/libcudart.so.12") != std::string::npos) major_version = 12;
  }
}

WorkPtr Context::issue(StreamId stream, std::string name, Site site) {
  if (graphs.point_of(stream) != nullptr)
    return std::make_shared<Work>(Work{std::move(name), site, {stream, Graphs::kCapturedTick}});
  StreamClock after = streams.front(stream);
  return std::make_shared<Work>(Work{std::move(name), site, streams.issue(stream), std::move(after)});
}

void Context::enqueue(StreamClock after, std::optional<Tick> tick,
                      std::unique_ptr<StreamOperation> operation) {
  if (tick && tick->count == Graphs::kCapturedTick)
    throw Error("the emulator cannot capture this call in a graph");
  queue_.push_back({std::move(after), tick, std::move(operation)});
  advance();
}

void Context::enqueue(const WorkPtr& work, std::function<void(Footprint&)> carry_out) {
  if (work->tick.count == Graphs::kCapturedTick) {
    const auto kind = work->name.starts_with("cudaMemcpy")   ? NodeTask::Kind::kCopy
                      : work->name.starts_with("cudaMemset") ? NodeTask::Kind::kFill
                                                             : NodeTask::Kind::kKernel;
    const auto replay = [this, work, carry_out](ApiCall& /*launch*/, StreamId stream) {
      enqueue(issue(stream, work->name, work->site), carry_out);
    };
    return graphs.capture(work->tick.stream, {kind, replay});
  }
  enqueue(work->after, work->tick,
          std::make_unique<Immediate>([this, work, carry_out = std::move(carry_out)] {
            if (breakdown) return;
            memory.note_touches_of_the_host();
            if (recorder) recorder->begin(nullptr);
            Footprint footprint;
            carry_out(footprint);
            record(work, std::move(footprint.pages()));
          }));
}

void Context::mark(StreamClock after, std::function<void()> on_arrival) {
  enqueue(std::move(after), std::nullopt, std::make_unique<Immediate>(std::move(on_arrival)));
}

bool Context::advance() {
  bool may_move = false;
  for (auto next = queue_.begin(); next != queue_.end();) {
    const auto outcome =
        streams.is_complete(next->after) ? next->operation->resume() : StreamOperation::Outcome::kIsStuck;
    may_move = may_move || outcome != StreamOperation::Outcome::kIsStuck;
    if (outcome != StreamOperation::Outcome::kEnded) {
      ++next;
      continue;
    }
    if (const std::optional<Tick> tick = next->tick) streams[tick->stream].completed = tick->count;
    // What it has written may be the flag that an earlier launch waits for.
    queue_.erase(next);
    next = queue_.begin();
    if (!awaited_.empty()) changed.notify_all();
  }
  return may_move;
}

void Context::wait(StreamClock until) {
  for (const auto& [stream, point] : graphs.capturing) {
    if (until.covers({stream, Graphs::kCapturedTick}))
      throw CaptureFault(Status::kCaptureUnsupported, point.capture,
                         "waits for work that is only being captured");
  }
  const auto own = awaited_.insert(awaited_.end(), std::move(until));
  const StreamClock& clock = *own;
  while (!streams.is_complete(clock)) {
    progress.check();
    const auto waiting =
        std::ranges::count_if(awaited_, [&](const StreamClock& each) { return !streams.is_complete(each); });
    // Any other thread of the host could still set a flag.
    const bool has_no_helper =
        std::cmp_less_equal(guest.thread_count(), waiting + (has_callback_thread ? 1 : 0));
    const bool may_move = advance();
    if (!may_move && has_no_helper) queue_.front().operation->give_up();
    if (!streams.is_complete(clock))
      changed.wait_for(mutex, std::chrono::microseconds(may_move ? 100 : 5000));
  }
  note_awaited(breakdown ? streams.everything() : clock);
  awaited_.erase(own);
  if (!breakdown) return;
  breakdown->is_known = true;
  throw Failure(breakdown->status);
}

void Context::query(const StreamClock& clock) {
  advance();
  const auto is_new = [&](const auto& entry) {
    const Tick tick{entry.first, entry.second};
    return !streams.is_awaited(tick) && !asked_about_.covers(tick);
  };
  const bool is_first_question = std::ranges::any_of(clock.counts, is_new);
  asked_about_.join(clock);
  if (is_first_question || !streams.is_complete(clock)) throw Failure(Status::kNotReady);
  wait(clock);
}

bool Context::wait_until(const std::function<bool()>& is_done, std::chrono::milliseconds patience) {
  progress.check();
  return changed.wait_for(mutex, patience, is_done);
}

void Context::note_awaited(const StreamClock& clock) {
  streams.note_awaited(clock);
  history.forget(clock, [&](PageKey page) { watch.reconsider(page); });
  has_news_ = true;
}

void Context::record(const WorkPtr& work, Footprint::Pages footprint, const EndedLaunch* launch) {
  for (const auto& [key, bytes] : footprint) {
    if (memory.note_first_use(key.region)) watch.reconsider_region(key.region);
    watch.reconsider({key.region, key.page});
  }
  const StreamClock earlier = work->after;
  const Footprint::Pages recorded = recorder ? copy_of(footprint) : Footprint::Pages();
  for (const History::Conflict& conflict : history.add(work, std::move(footprint))) {
    if (recorder) recorder->blame(*conflict.earlier);
    observer.on_finding(race_between_streams(*this, *work, conflict));
  }
  if (recorder) recorder->end(*work, recorded, launch);
  if (work->after != earlier) streams.front(work->tick.stream, work->after);
}

void Context::free(size_t region, Site site) {
  history.forget_region(region);
  watch.retire(region);
  if (recorder) recorder->forget(region);
  memory.free(region, site);
}

void Context::judge_host(const Pointer& pointer, size_t bytes, bool writes, Site site) {
  const size_t region = pointer.region, size = memory[region].bytes;
  if (pointer.offset >= size) return;
  const Memory::Range range{pointer.offset, std::min(bytes, size - pointer.offset)};
  bool is_a_finding = false;
  while (const std::optional<HostWatch::Contact> contact = watch.first_contact(region, range, writes)) {
    if (contact->touch == Touch::kSignal || contact->touch == Touch::kPoll) {
      note_awaited(contact->work->end());  // the two are passing a flag
      continue;
    }
    if (recorder) recorder->blame(*contact->work);
    observer.on_finding(race_with_the_host(*this, region, *contact, writes, site));
    // Once is enough for a buffer.
    history.forget_region(region);
    is_a_finding = true;
  }
  if (!writes && !is_a_finding) {
    for (const Finding& finding : memory.find_unwritten(region, {&range, 1}, "The host reads", site)) {
      observer.on_finding(finding);
      is_a_finding = true;
    }
  }
  // Following each of the host's writes would take a fault apiece.
  UnwrittenBytes& shadow = memory.allocation(region).shadow;
  if (is_a_finding || (writes && !shadow.is_clean_at(pointer.offset))) {
    shadow = {};
    watch.reconsider_region(region);
  }
}

std::shared_ptr<Capture> Context::capture_in_a_blocking_stream() {
  for (const auto& [stream, point] : graphs.capturing) {
    if (streams[stream].is_blocking) return point.capture;
  }
  return nullptr;
}

void Context::hold_output(Tick tick, int descriptor, std::string text) {
  if (!text.empty()) output_.push_back({tick, descriptor, std::move(text)});
}

void Context::send_news(Connection& connection) {
  watch.send_changes(connection);
  if (!std::exchange(has_news_, false)) return;
  std::erase_if(output_, [&](const HeldOutput& held) {
    if (!streams.is_awaited(held.tick)) return false;
    connection.add({preload::Command::Kind::kPrint, {static_cast<Word>(held.descriptor), held.text.size()}},
                   held.text);
    return true;
  });
}

void Context::finish() {
  for (const Queued& left : queue_) left.operation->abandon();
  if (recorder) recorder->finish();
  if (is_cut_short) return;
  if (breakdown && !breakdown->is_known && breakdown->if_unheard) observer.on_finding(*breakdown->if_unheard);
  for (const auto& [stream, point] : graphs.capturing) {
    if (point.capture->fault && stream == point.capture->origin) observer.on_finding(*point.capture->fault);
  }
  if (!output_.empty())
    observer.on_note(
        "What a kernel printed was lost, as on a card: the program ended without waiting for it. "
        "cudaDeviceSynchronize() waits.");
}

}  // namespace pixelrace::emu
