#include <algorithm>

#include "cuda/emulator/explore/witness.hpp"

namespace pixelrace::emu {
namespace {

constexpr uint32_t kMostQuietSteps = 40;

/// Gives how many moves come before the first sign of the run's failure, or nothing if it has only computed a
/// wrong value.
std::optional<uint64_t> moves_before_the_cause(Stepper& stepper) {
  const std::optional<Finding> failure = stepper.failure();
  if (!failure || stepper.moves().empty()) return 0;
  const std::vector<Event>& events = stepper.events();
  const auto before = [&](const auto& is_it) -> std::optional<uint64_t> {
    const auto found = std::ranges::find_if(events, is_it);
    if (found == events.end()) return std::nullopt;
    return greater(stepper.positions()[found - events.begin()], uint64_t{1}) - 1;
  };
  for (const Finding& finding : stepper.races()) {
    const Race& race = finding.race.value();
    if (!finding.is_among(stepper.shown()) || race.values_agree) continue;
    const auto is_raced = [&](const Event& event) {
      return event.element_name == race.element &&
             (event.line == race.first.line || event.line == race.second.line);
    };
    if (const auto found = before(is_raced)) return found;
  }
  if (const auto found = before([](const Event& event) { return event.unwritten != 0; })) return found;
  if (failure->verdict == Verdict::kWrong) return std::nullopt;
  return failure->verdict == Verdict::kFault ? greater(count_moves(stepper.moves()), uint64_t{1}) - 1 : 0;
}

/// Steps the thread until it does what another could notice. Returns how many steps came before that one.
uint32_t count_quiet_steps(Stepper& probe, uint32_t id) {
  const size_t seen = probe.events().size();
  for (uint32_t steps = 0; steps < kMostQuietSteps; ++steps) {
    probe.apply({id});
    if (!std::ranges::all_of(std::span(probe.events()).subspan(seen), &Event::is_input)) return steps;
    // Its steps up to an early return are the ones to watch.
    if (probe.movable(id) == nullptr) return 0;
  }
  return 0;
}

}  // namespace

Opening opening_of(const Problem& problem, const Witness& run, Progress& progress) {
  Stepper whole(problem, run.threads, progress), probe(problem, run.threads, progress);
  for (const Move& move : run.moves) whole.apply(move);
  const std::optional<uint64_t> cause = moves_before_the_cause(whole);
  // Any of its lines may be to blame. The first move is made, since a schedule with none stands further on.
  if (!cause) return {whole.moves(), lesser(count_moves(whole.moves()), uint64_t{1})};
  uint64_t skipped = *cause;
  Opening opening{first_moves(whole.moves(), skipped)};
  for (const Move& move : opening.moves) probe.apply(move);

  // A thread that only the probing of another lets go on must stay where it is.
  std::map<uint32_t, uint32_t> quiet;
  for (const uint32_t id : run.threads) {
    if (probe.movable(id) != nullptr) quiet[id] = 0;
  }
  const size_t launch = probe.executor().launch_index();
  for (auto& [id, steps] : quiet) {
    steps = probe.executor().launch_index() == launch ? count_quiet_steps(probe, id) : 0;
    if (steps > 0) append(opening.moves, {.thread = id, .count = steps});
  }
  opening.start = count_moves(opening.moves);

  for (Move move : whole.moves()) {
    const uint64_t length = count_moves({move}), early = std::min(skipped, length);
    skipped -= early;
    const uint64_t moved = move.is_plain_step() ? std::min<uint64_t>(quiet[move.thread], length - early) : 0;
    quiet[move.thread] -= moved;
    if (early + moved == length) continue;
    move.count -= early + moved;
    append(opening.moves, move);
  }
  return opening;
}

}  // namespace pixelrace::emu
