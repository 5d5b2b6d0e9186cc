#pragma once

#include "cuda/emulator/explore/problem_executor.hpp"

namespace pixelrace::emu {

/// A witness is a few threads, and the moves by which they make a run fail.
struct Witness {
  std::vector<uint32_t> threads;
  Moves moves;
};

/// Moves a few threads by hand. All others run only when those are waiting for them or have ended.
class Stepper {
 public:
  /// `shown` must be sorted.
  Stepper(const Problem& problem, std::vector<uint32_t> shown, Progress& progress);

  /// A move that cannot be made, such as a step of a thread that has ended, is left out.
  void apply(const Move& move);
  /// Runs the threads in order, lands their stores, and so on to the end.
  void finish();
  /// Stops at once if the shown threads have a race like this one.
  void stop_at(const Finding& race) { awaited_ = race; }

  bool is_over() const { return is_over_; }
  /// Gives how the run failed. A check's finding counts at once, and a wrong result when the run is over.
  std::optional<Finding> failure();
  /// Gives the races so far, whether or not they fail the run.
  const std::vector<Finding>& races() const { return std::get<RaceDetector>(checks_).findings; }
  /// Gives the moves that were really made.
  const Moves& moves() const { return moves_; }

  const Problem& problem() const { return problem_; }
  const std::vector<uint32_t>& shown() const { return shown_; }
  ProblemExecutor& executor() { return executor_; }
  const std::vector<Event>& events() const { return events_; }
  /// Gives, for each event, how many single moves it took to get there.
  const std::vector<uint64_t>& positions() const { return positions_; }
  /// Gives null unless the thread is shown, and is ready or asleep.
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
  ProblemExecutor executor_;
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

/// Gives the first `count` single moves.
Moves first_moves(const Moves& moves, uint64_t count);
uint64_t count_moves(const Moves& moves);

}  // namespace pixelrace::emu
