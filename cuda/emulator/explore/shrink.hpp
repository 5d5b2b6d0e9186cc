#pragma once

#include "cuda/emulator/explore/stepper.hpp"

namespace pixelrace::emu {

/// Drops threads, moves, late stores and stale reads for as long as the run still ends as `is_the_same`
/// wants. The threads of `failure` stay. Returns every move up to the end, or nothing if the stepper cannot
/// repeat the run.
std::optional<Witness> shrink(const Problem& problem, const Finding& failure, const Witness& run,
                              const std::function<bool(Stepper&)>& is_the_same, Progress& progress);

}  // namespace pixelrace::emu
