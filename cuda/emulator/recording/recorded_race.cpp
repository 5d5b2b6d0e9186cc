#include "cuda/emulator/recording/recorded_race.hpp"

#include "cuda/emulator/ptx/module_loader.hpp"
#include "cuda/emulator/warps/rerun.hpp"

namespace pixelrace::emu {
namespace {

Problem problem_for(const RecordedRace& race, Device device, const SourcePtr& source,
                    bool watches_variables) {
  ModuleLoader loader(linked_program(race.ptx, *source, watches_variables), source, kLimitsOfAProgram);
  Launch launch = race.launch;
  launch.program = &loader.lowered(race.launch.program - race.module->programs.data());
  launch.program->require_runnable();
  device.launch_again(race.module, loader.module(), launch);
  Problem problem{std::move(device)};
  for (const uint32_t thread : race.finding.threads) problem.blocks.insert(thread / launch.block_threads());
  return problem;
}

/// Such as the last block to take a ticket, a block may act on what the others have done.
void run_earlier_blocks(Problem& problem, const Progress& progress) {
  const std::span<Allocation> buffers = problem.device.allocations();
  const Rerun plan{
      .bytes_of = [&](size_t region, bool /*writes*/) { return buffers[region].bytes().data(); },
      .on_fault = [](const Instruction& /*access*/, Word /*address*/, uint64_t /*thread*/) {},
      .on_access =
          [&](const Instruction& in, uint32_t region, size_t offset, uint64_t /*thread*/) {
            if (in.writes()) buffers[region].shadow.mark_written(offset, in.type.bytes);
          },
      .is_watched = [](uint64_t /*block*/) { return true; },
      .is_left_out =
          [&](uint64_t block) { return problem.blocks.contains(block) || block > *problem.blocks.rbegin(); }};
  plan.run(problem.device, problem.device.launches()[0], progress);
  progress.check();
}

}  // namespace

RaceStepping::RaceStepping(const RecordedRace& race, Progress& progress) : threads_(race.finding.threads) {
  std::ranges::sort(threads_);
  Finding finding = race.finding;
  Race& sides = finding.race.value();
  const size_t own = file_of(std::max(sides.first.line, sides.second.line));
  const auto source = std::make_shared<Source>(race.source);
  file_ = source->files[0] = source->files[own];
  for (auto& [path, index] : source->files_by_path.value()) index = index == own ? 0 : index;
  for (int* line : {&sides.first.line, &sides.second.line})
    *line = file_of(*line) == own ? line_in_file(*line) : *line;

  Device device = race.device;
  for (const auto& [region, snapshot] : race.contents) {
    Allocation& allocation = device.allocations()[region];
    snapshot.restore(allocation);
    if (!race.written.contains(region) && snapshot.bytes > RecordedRace::kSmallBytes)
      allocation.borrowed = inputs_.emplace_back(std::move(allocation.storage));
  }
  plain_ = problem_for(race, std::move(device), source, false);
  const auto comes_about = [&] {
    return find_opening(finding, true, progress) || find_opening(finding, false, progress);
  };
  if (!comes_about()) {
    run_earlier_blocks(plain_, progress);
    if (!comes_about())
      throw Error("the stepper cannot repeat this race, since it depends on what other threads do meanwhile");
  }
  device = plain_.device;
  device.take_launches();
  watched_ = problem_for(race, std::move(device), source, true);
}

bool RaceStepping::find_opening(const Finding& race, bool interleaves, Progress& progress) {
  Stepper stepper(plain_, threads_, progress);
  stepper.stop_at(race);
  // The two accesses come in the finding's order. A thread that waits lets the other go on.
  constexpr int kMostSteps = 5000;
  const Race& sides = race.race.value();
  size_t seen = 0;
  std::array order{sides.first.thread, sides.second.thread};
  for (int step = 0; step < kMostSteps && !stepper.is_over(); ++step) {
    stepper.apply({order[stepper.movable(order[0]) != nullptr ? 0 : 1]});
    for (; interleaves && seen < stepper.events().size(); ++seen) {
      const Event& event = stepper.events()[seen];
      if (event.thread == sides.first.thread && event.line == sides.first.line &&
          event.element_name == sides.element)
        order = {sides.second.thread, sides.first.thread};
    }
  }
  stepper.finish();
  if (std::ranges::none_of(stepper.races(), [&](const Finding& found) {
        return found.is_like(race) && found.is_among(threads_);
      }))
    return false;
  opening_ = opening_of(plain_, {threads_, stepper.moves()}, progress);
  return true;
}

Trace RaceStepping::trace(const Moves& moves, bool to_the_end, Progress& progress) const {
  Stepper stepper(plain_, threads_, progress);
  for (const Move& move : moves) stepper.apply(move);
  if (to_the_end) stepper.finish();
  Trace made = trace_of(stepper);
  add_variables(made, watched_, progress);
  return made;
}

}  // namespace pixelrace::emu
