#pragma once

#include "app/figures/style/widgets.hpp"
#include "cuda/emulator/report/trace.hpp"

namespace pixelrace {

ImU32 colour_of_thread(const emu::Trace& trace, uint32_t thread);

/// Lists the threads' steps in the rest of the window. Returns the position of the one that was clicked.
std::optional<uint64_t> draw_timeline(const emu::Trace& trace, bool interactive);

}  // namespace pixelrace
