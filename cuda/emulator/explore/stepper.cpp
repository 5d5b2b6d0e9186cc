#include "cuda/emulator/explore/stepper.hpp"

#include <algorithm>

namespace pixelrace::emu {
namespace {

using Thread = ThreadExecutor::Thread;
using State = Thread::State;

constexpr uint32_t kStepsInATurn = 200;
constexpr size_t kMaxSteppedEvents = 200'000;

uint64_t length_of(const Move& move) { return move.kind == Move::Kind::kLand ? 1 : move.count; }

}  // namespace

Stepper::Stepper(const Problem& problem, std::vector<uint32_t> shown, Progress& progress)
    : problem_(problem), shown_(std::move(shown)), executor_(problem, &checks_, nullptr, progress) {
  executor_.events = &events_;
  std::get<RaceDetector>(checks_).preferred_threads = shown_;
  attempt([&] {
    begin_launch();
    catch_up();
  });
}

template <class Work>
void Stepper::attempt(const Work& work) {
  try {
    if (!is_over_) work();
  } catch (const KernelError& error) {
    failure_ = executor_.failure_after(error);
    is_over_ = true;
  }
  executor_.log = nullptr;
  mark_events();
}

void Stepper::mark_events() { positions_.resize(events_.size(), position_); }

std::optional<Finding> Stepper::failure() { return is_over_ ? failure_ : executor_.failure(false); }

Thread* Stepper::movable(uint32_t id) {
  Thread* thread = is_over_ || !std::ranges::binary_search(shown_, id) ? nullptr : executor_.thread(id);
  return thread != nullptr && (thread->state == State::kReady || thread->state == State::kAsleep) ? thread
                                                                                                  : nullptr;
}

void Stepper::apply(const Move& move) {
  attempt([&] {
    if (move.kind == Move::Kind::kLand) return land(move.thread, move.count);
    for (uint32_t done = 0; done < move.count && !is_over_; ++done) {
      if (executor_.has_launch_ended()) {
        next_launch();
        catch_up();
      }
      if (move.kind == Move::Kind::kWarpStep) {
        const uint64_t before = position_;
        step_warp(move);
        if (position_ == before) return;
      } else if (!step(move.thread,
                       {.takes_one_step = true, .holds = move.holds, .staleness = move.staleness})) {
        return;
      }
    }
  });
}

bool Stepper::step(uint32_t id, const ThreadExecutor::RunMode& mode) {
  Thread* thread = movable(id);
  if (thread == nullptr) return false;
  if (events_.size() > kMaxSteppedEvents) {
    executor_.blamed_threads = {id};
    throw KernelError(
        Verdict::kInconclusive, executor_.next_line(*thread),
        executor_.launch().name_of_thread(id) + " was still running here when the stepper's budget ran out");
  }
  const uint32_t block = thread->clocks.now.block;
  ++position_;
  executor_.log = &moves_;
  const ThreadExecutor::Halt halt = executor_.run(*thread, mode);
  executor_.log = nullptr;
  mark_events();
  for (const Finding& race : races()) {
    if (awaited_ && race.is_like(*awaited_) && race.is_among(shown_)) {
      failure_ = race;
      is_over_ = true;
    }
  }
  if (halt == ThreadExecutor::Halt::kWaiting && thread->state != State::kAsleep) run_block(block);
  if (!is_over_) catch_up();
  return true;
}

/// The lanes that are furthest behind take their step together.
void Stepper::step_warp(const Move& move) {
  const uint32_t size = executor_.launch().block_threads();
  const uint32_t first = move.thread - move.thread % size % kLanes,
                 end = std::min(first + kLanes, (first / size + 1) * size);
  std::vector<uint32_t> lanes;
  uint32_t lowest = UINT32_MAX;
  for (uint32_t id = first; id < end; ++id) {
    const Thread* thread = movable(id);
    if (thread == nullptr || thread->state == State::kAsleep || thread->pc > lowest) continue;
    if (std::exchange(lowest, thread->pc) != thread->pc) lanes.clear();
    lanes.push_back(id);
  }
  if (lanes.empty()) return;
  // Atomics queue up in lane order. Of plain stores the first lane's stays, as on an H100.
  if (executor_.stores_next(*movable(lanes[0]))) std::ranges::reverse(lanes);
  for (const uint32_t id : lanes) step(id, {.takes_one_step = true, .holds = move.holds});
}

void Stepper::land(uint32_t thread, uint32_t number) {
  const std::vector<Write>& held = executor_.memory().held();
  const auto found = std::ranges::find_if(
      held, [&](const Write& write) { return write.epoch.thread == thread && write.number == number; });
  if (found == held.end()) return;
  ++position_;
  moves_.push_back({thread, Move::Kind::kLand, number});
  executor_.memory().land_held(found - held.begin());
  mark_events();
  catch_up();
}

void Stepper::finish() {
  attempt([&] {
    while (!is_over_) {
      const uint64_t before = position_;
      // The lowest thread goes first, but one that spins must let the others have their turn.
      for (const uint32_t id : shown_) {
        const size_t launch = executor_.launch_index();
        for (uint32_t steps = 0; steps < kStepsInATurn && executor_.launch_index() == launch; ++steps) {
          const Thread* thread = movable(id);
          if (thread == nullptr || thread->state == State::kAsleep) break;
          step(id, {.takes_one_step = true});
        }
      }
      if (is_over_) return;
      const std::vector<Write>& held = executor_.memory().held();
      if (!held.empty()) {
        land(held[0].epoch.thread, held[0].number);
      } else if (position_ == before) {
        catch_up();
      }
      // A shown thread may be spinning on one that is not.
      if (!is_over_ && position_ - before >= kStepsInATurn) run_everyone_else();
    }
  });
}

void Stepper::begin_launch() {
  is_block_running_.assign(executor_.launch().grid.count(), false);
  yielded_.clear();
  for (const uint32_t id : shown_) {
    if (Thread* thread = executor_.thread(id)) thread->is_shown = true;
  }
}

void Stepper::run_block(uint64_t block) {
  if (is_block_running_[block]) return;
  is_block_running_[block] = true;
  for (Thread& thread : executor_.threads_of(block)) executor_.woken.push_back(&thread);
}

void Stepper::run_others() {
  while (!executor_.woken.empty()) {
    for (Thread* thread : std::exchange(executor_.woken, {})) {
      if (!thread->is_shown && executor_.run(*thread, {}) == ThreadExecutor::Halt::kPaused)
        yielded_.push_back(thread);
    }
  }
}

void Stepper::run_everyone_else() {
  executor_.woken.insert(executor_.woken.end(), yielded_.begin(), yielded_.end());
  yielded_.clear();
  for (uint64_t block = 0; block < is_block_running_.size(); ++block) {
    if (executor_.has_started(block) || executor_.can_start_a_block()) run_block(block);
    run_others();
  }
}

bool Stepper::is_anyone_ready() {
  for (size_t tried = 0; tried < shown_.size(); ++tried, cursor_ = (cursor_ + 1) % shown_.size()) {
    const Thread* thread = executor_.thread(shown_[cursor_]);
    if (thread != nullptr && thread->state == State::kReady) return true;
  }
  return false;
}

void Stepper::catch_up() {
  for (run_others(); !is_over_ && !is_anyone_ready();) {
    run_everyone_else();
    if (is_anyone_ready() || !executor_.memory().held().empty()) return;
    if (executor_.has_launch_ended()) {
      next_launch();
    } else if (yielded_.empty() && !executor_.can_start_a_block()) {
      executor_.report_deadlock();
    }
  }
}

void Stepper::next_launch() {
  if (executor_.start_next_launch()) return begin_launch();
  failure_ = executor_.failure(true);
  is_over_ = true;
}

Moves first_moves(const Moves& moves, uint64_t count) {
  Moves first;
  for (auto move = moves.begin(); move != moves.end() && count > 0;
       count -= length_of(first.back()), ++move) {
    first.push_back(*move);
    if (length_of(*move) > count) first.back().count = static_cast<uint32_t>(count);
  }
  return first;
}

uint64_t count_moves(const Moves& moves) {
  uint64_t count = 0;
  for (const Move& move : moves) count += length_of(move);
  return count;
}

}  // namespace pixelrace::emu
