#pragma once

#include "app/state/lab_results.hpp"
#include "app/state/workbench/workbench.hpp"
#include "cuda/emulator/recording/recorded_race.hpp"

namespace pixelrace {

/// Keeps the stepper's trace in step with the scene, and goes back and forth along a schedule.
class SteppingSession {
 public:
  SteppingSession(Workbench& bench, LabResults& lab) : bench_(bench), lab_(lab) {}

  /// Opens the stepper just before what makes the witness fail. next() then follows it.
  void open(const Stepping& witness);
  /// The same, for a race of the scene's program.
  void open(std::shared_ptr<const emu::RecordedRace> race);
  void make(const emu::Move& move);
  /// Makes the next move of the schedule or, past its end, one of the first thread that can move.
  void next();
  /// Goes to where so many moves of the schedule were made.
  void go_to(uint64_t position);
  void back();
  void restart();
  void go_to_the_end();
  bool can_go_back() const { return lab_.steps && position() > start_.value_or(0); }
  bool has_planned_moves() const { return lab_.steps && position() < emu::count_moves(plan_); }
  bool can_go_on() const { return lab_.steps && lab_.steps->problem.empty() && !lab_.steps->trace.is_over; }

  /// Playing calls next() at a pace that a class can follow.
  void play_or_pause();
  bool is_playing() const { return next_at_.has_value(); }

  void update();
  bool has_jobs() const { return job_.is_running() || is_playing(); }
  /// Cancels all work. Returns whether it has ended.
  bool stop_work() {
    job_.cancel();
    return job_.all_ended();
  }

 private:
  enum class Goal : uint8_t { kMoves, kOpening, kEnd };
  struct Stepped {
    emu::Trace trace;
    Goal goal;
    emu::Opening opening;
    /// A program's race is prepared by its first job.
    std::shared_ptr<const emu::RaceStepping> race;
  };

  uint64_t position() const { return emu::count_moves(lab_.steps.value().trace.witness.moves); }
  /// Whether the trace is of the scene as it is now.
  bool is_current() const;
  void set_moves(const emu::Moves& moves);
  void start(Goal goal);
  void accept(Stepped stepped);
  void judge(const emu::Trace& trace);

  Workbench& bench_;
  LabResults& lab_;
  LatestJob<Stepped> job_;
  std::optional<Scene> stepped_scene_;
  std::shared_ptr<const emu::RecordedRace> race_;
  std::shared_ptr<const emu::RaceStepping> prepared_race_;
  /// These were the moves before any were taken back. They count the steps of this build.
  emu::Moves plan_;
  emu::Build build_of_plan_ = emu::Build::kAsWritten;
  /// So many of them are the opening. That is not known of a schedule that came with a scene.
  std::optional<uint64_t> start_;
  std::optional<Clock::time_point> next_at_;
};

}  // namespace pixelrace
