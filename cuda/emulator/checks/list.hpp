// The table of checks. A new check is a file in this folder and an entry here.
#pragma once

#include <tuple>

#include "cuda/emulator/checks/absent_threads.hpp"
#include "cuda/emulator/checks/race_detector.hpp"
#include "cuda/emulator/checks/read_only_cache.hpp"

namespace pixelrace::emu {

/// A tuple of final classes lets the compiler inline their hooks, and drop those that are empty.
using Checks = std::tuple<RaceDetector, AbsentThreads, ReadOnlyCache>;

}  // namespace pixelrace::emu
