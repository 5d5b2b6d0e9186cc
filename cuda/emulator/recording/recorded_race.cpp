#include "cuda/emulator/recording/recorded_race.hpp"

#include "cuda/emulator/ptx/module_loader.hpp"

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

}  // namespace

RaceStepping::RaceStepping(const RecordedRace& race)
    : finding_(race.finding), threads_(race.finding.threads) {
  std::ranges::sort(threads_);
  Race& sides = finding_.race.value();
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
  watched_ = problem_for(race, device, source, true);
  plain_ = problem_for(race, std::move(device), source, false);
}

Opening RaceStepping::opening(Progress& progress) const {
  Stepper stepper(plain_, threads_, progress);
  stepper.stop_at(finding_);
  stepper.finish();
  return opening_of(plain_, {threads_, stepper.moves()}, progress);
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
