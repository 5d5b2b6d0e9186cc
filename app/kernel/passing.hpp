// What it takes to pass a level.
#pragma once

#include "app/kernel/study.hpp"
#include "app/scene/course.hpp"

namespace pixelrace {

/// Why a right kernel does not pass yet, in a sentence. Empty if it does.
std::string missed_goal(const Level& level, const emu::Cost& cost, const emu::Cost& solution);

/// Whether the schedule leaves a wrong result, and the one that the level asks for.
bool meets_target(const Level& level, const emu::Trace& trace);

}  // namespace pixelrace
