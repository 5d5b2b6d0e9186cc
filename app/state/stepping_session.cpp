#include "app/state/stepping_session.hpp"

#include "app/state/checking/grading.hpp"
#include "render/lab/stepping.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

constexpr std::chrono::milliseconds kPace(1100);

bool has_same_input(const Scene& a, const Scene& b) {
  const auto input = [](const Scene& scene) {
    const Stepping& own = scene.lab.stepping;
    return std::tie(own.fragments, own.pixels, own.block_size, own.setup, own.threads, scene.lab.depths);
  };
  return studies_the_same(a, b) && input(a) == input(b);
}

bool steps_the_same(const Scene& a, const Scene& b) {
  return has_same_input(a, b) && a.lab.stepping == b.lab.stepping && a.lab.schedule == b.lab.schedule;
}

}  // namespace

bool SteppingSession::is_current() const {
  return lab_.steps && !job_.is_running() && stepped_scene_ && steps_the_same(bench_.scene, *stepped_scene_);
}

void SteppingSession::set_moves(const emu::Moves& moves) {
  Lab& lab = bench_.scene.lab;
  lab.stepping.build = stepped_build(lab);
  lab.schedule.clear();
  lab.stepping.moves = to_text(moves);
}

void SteppingSession::open(const Stepping& witness) {
  show_witness(bench_.scene, witness);
  lab_.steps.reset();
  start(Goal::kOpening);
}

void SteppingSession::open(std::shared_ptr<const emu::RecordedRace> race) {
  race_ = std::move(race);
  prepared_race_ = nullptr;
  open(Stepping());
}

void SteppingSession::make(const emu::Move& move) {
  next_at_.reset();
  Lab& lab = bench_.scene.lab;
  if (!has_moves(lab)) {
    if (!is_current()) return;
    set_moves(lab_.steps.value().trace.witness.moves);
  }
  emu::Moves moves = lab.stepping.moves.value();
  moves.push_back(move);
  lab.stepping.moves = to_text(moves);
}

void SteppingSession::go_to(uint64_t position) {
  next_at_.reset();
  set_moves(emu::first_moves(plan_, std::max(position, start_.value_or(0))));
}

void SteppingSession::back() {
  if (is_current() && can_go_back()) go_to(position() - 1);
}

void SteppingSession::next() {
  if (!is_current() || !can_go_on()) return;
  if (has_planned_moves()) return go_to(position() + 1);
  const emu::Trace& trace = lab_.steps.value().trace;
  const auto ready = std::ranges::find_if(
      trace.threads, [](const auto& thread) { return thread.can_step && thread.waits_for.empty(); });
  if (ready != trace.threads.end()) return make({ready->thread});
  if (!trace.held.empty()) return make({trace.held[0].thread, emu::Move::Kind::kLand, trace.held[0].number});
  go_to_the_end();
}

void SteppingSession::restart() {
  next_at_.reset();
  const Level* level = bench_.level();
  if (level != nullptr && level->kind == Level::Kind::kBreak) return restart_stepper(bench_.scene.lab);
  if (start_) return go_to(*start_);
  set_moves(plan_);
  start(Goal::kOpening);
}

void SteppingSession::go_to_the_end() {
  if (is_current()) set_moves(plan_);
  start(Goal::kEnd);
}

void SteppingSession::play_or_pause() {
  next_at_ = is_playing() ? std::nullopt : std::optional(Clock::now());
}

void SteppingSession::start(Goal goal) {
  if (goal != Goal::kMoves) next_at_.reset();
  stepped_scene_ = bench_.scene;
  if (bench_.scene.is_program()) {
    return job_.start([race = race_, prepared = prepared_race_,
                       moves = bench_.scene.lab.stepping.moves.value(), goal](Progress& progress) mutable {
      if (prepared == nullptr) prepared = std::make_shared<emu::RaceStepping>(*race, progress);
      const emu::Opening& opening = prepared->opening();
      if (goal == Goal::kOpening) moves = emu::first_moves(opening.moves, opening.start);
      return Stepped{prepared->trace(moves, goal == Goal::kEnd, progress), goal, opening, prepared};
    });
  }
  job_.start([scene = bench_.scene, goal](Progress& progress) mutable {
    emu::Opening opening;
    if (goal == Goal::kOpening) {
      opening = opening_of(scene, progress);
      scene.lab.schedule.clear();
      scene.lab.stepping.moves = to_text(emu::first_moves(opening.moves, opening.start));
    }
    return Stepped{step_through(scene, progress, goal == Goal::kEnd), goal, opening};
  });
}

void SteppingSession::judge(const emu::Trace& trace) {
  const Level* level = bench_.level();
  const Scene& scene = bench_.scene;
  if (level == nullptr || level->kind != Level::Kind::kBreak || !studies_the_same(scene, level->scene))
    return;
  bench_.student_store.record_moves(level->key(), scene.lab.stepping.moves.text(), stepped_build(scene.lab));
  if (meets_target(*level, trace)) bench_.student_store.record_pass(level->key());
}

void SteppingSession::accept(Stepped stepped) {
  const Lab& lab = bench_.scene.lab;
  const emu::Moves& made = stepped.trace.witness.moves;
  const uint64_t count = emu::count_moves(made);
  if (stepped.goal != Goal::kMoves) set_moves(made);
  if (std::exchange(build_of_plan_, stepped_build(lab)) != stepped_build(lab)) plan_.clear();
  if (stepped.goal == Goal::kOpening) plan_ = stepped.opening.moves;
  if (emu::first_moves(plan_, count) != made) plan_ = made;
  if (stepped.goal == Goal::kOpening || !has_moves(lab)) start_ = count;
  judge(stepped.trace);
  prepared_race_ = stepped.race;
  lab_.steps = {TextBuffer(stepped.race != nullptr ? stepped.race->file().text
                                                   : text_of(bench_.scene, bench_.scene.studied_test())),
                std::move(stepped.trace)};
}

void SteppingSession::update() {
  const Scene& scene = bench_.scene;
  // A scene does not hold the race that was stepped through.
  if (scene.is_program() && (race_ == nullptr || (stepped_scene_ && !has_same_input(scene, *stepped_scene_))))
    bench_.scene.lab.panel = LabPanel::kNone;
  const bool is_open = scene.panel() == LabPanel::kStepper;
  if (!is_open) race_ = nullptr;
  if (!is_open) prepared_race_ = nullptr;
  if (!is_open || (stepped_scene_ && !has_same_input(scene, *stepped_scene_))) {
    job_.cancel();
    stepped_scene_.reset();
    lab_.steps.reset();
    plan_.clear();
    start_.reset();
    next_at_.reset();
    if (!is_open) return;
  }
  if (next_at_ && Clock::now() >= *next_at_ && is_current()) {
    const bool goes_on = can_go_on() && (!lab_.steps.value().trace.failure || has_planned_moves());
    if (goes_on) next();
    next_at_ = goes_on ? std::optional(Clock::now() + kPace) : std::nullopt;
  }
  const bool starts = !stepped_scene_ || !steps_the_same(scene, *stepped_scene_);
  if (starts) start(Goal::kMoves);
  try {
    std::optional<Stepped> stepped = job_.poll(std::chrono::milliseconds(starts ? 60 : 0));
    if (!stepped) return;
    accept(std::move(*stepped));
  } catch (const Error& error) {
    lab_.steps = {TextBuffer(text_of(scene, scene.studied_test())), {}, error.what()};
  }
  stepped_scene_ = scene;
}

}  // namespace pixelrace
