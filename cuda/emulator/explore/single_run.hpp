// Spares a problem the search, where one fast run of it says all that can be said.
#pragma once

#include "cuda/emulator/explore/search.hpp"

namespace pixelrace::emu {

/// Gives a result if no order of the problem's threads can make a difference and it is right, or if it is
/// too large to search.
std::optional<SearchResult> run_once(const Problem& problem, Progress& progress);

}  // namespace pixelrace::emu
