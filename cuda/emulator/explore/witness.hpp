// Turns a run of either executor into one that a person can step through.
#pragma once

#include "cuda/emulator/explore/stepper.hpp"
#include "cuda/emulator/warps/multiprocessor.hpp"

namespace pixelrace::emu {

/// Drops threads, moves, late stores and stale reads for as long as the run still ends as `is_the_same`
/// wants. The threads of `failure` stay. Returns every move up to the end, or nothing if the stepper cannot
/// repeat the run.
std::optional<Witness> shrink(const Problem& problem, const Finding& failure, const Witness& run,
                              const std::function<bool(Stepper&)>& is_the_same, Progress& progress);

/// A schedule, and how many of its single moves only lead up to what is worth watching.
struct Opening {
  Moves moves;
  uint64_t start = 0;
};

/// Starts the schedule where every thread stands just before it first touches writable memory or, if
/// the run fails, the element that makes it fail. Only steps that no other thread can notice are moved.
Opening opening_of(const Problem& problem, const Witness& run, Progress& progress);

/// `trace` has a list for each launch, in the stepper's thread numbers. The stepper then runs to the end.
void replay(Stepper& stepper, std::span<const std::vector<TracedAccess>> trace);

}  // namespace pixelrace::emu
