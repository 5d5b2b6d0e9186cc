#pragma once

#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {

/// Some threads, and the moves that they make.
struct Witness {
  std::vector<uint32_t> threads;
  Moves moves;
};

/// Moves a few threads by hand. All others run only when those are waiting for them or have ended.
class Stepper {
 public:
  /// `shown` must be sorted.
  Stepper(const Problem& problem, std::vector<uint32_t> shown, Progress& progress);

  /// What cannot be done, such as a step of a thread that has ended, is left out.
  void apply(const Move& move);
  /// Runs the threads in order, lands their stores, and so on to the end.
  void finish();
  /// Stops at once if the shown threads have a race like this one.
  void stop_at(const Finding& race) { awaited_ = race; }

  bool is_over() const { return is_over_; }
  /// Once it is over; or a race so far, without a task.
  std::optional<Finding> failure() const;
  /// What really ran.
  const Moves& moves() const { return moves_; }

  const Problem& problem() const { return problem_; }
  const std::vector<uint32_t>& shown() const { return shown_; }
  ThreadExecutor& executor() { return executor_; }
  const std::vector<Event>& events() const { return events_; }
  /// For each event, how many single moves it took to get there.
  const std::vector<uint64_t>& positions() const { return positions_; }
  /// Null unless it is ready or asleep.
  ThreadExecutor::Thread* movable(uint32_t thread);

 private:
  template <class Work>
  void attempt(const Work& work);
  bool step(uint32_t id, const ThreadExecutor::RunMode& mode);
  void step_warp(const Move& move);
  void land(uint32_t thread, uint32_t number);
  void mark_events();

  void begin_launch();
  void run_block(uint64_t block);
  void run_others();
  void run_everyone_else();
  bool is_anyone_ready();
  /// Lets the other threads and the next launches go on until a move is needed.
  void catch_up();
  void next_launch();

  const Problem& problem_;
  std::vector<uint32_t> shown_;
  Checks checks_;
  ThreadExecutor executor_;
  std::vector<bool> is_block_running_;
  std::vector<ThreadExecutor::Thread*> yielded_;
  size_t cursor_ = 0;
  Moves moves_;
  std::vector<Event> events_;
  std::vector<uint64_t> positions_;
  uint64_t position_ = 0;
  std::optional<Finding> awaited_;
  std::optional<Finding> failure_;
  bool is_over_ = false;
};

/// The first `count` single moves.
Moves first_moves(const Moves& moves, uint64_t count);
uint64_t count_moves(const Moves& moves);

}  // namespace pixelrace::emu
