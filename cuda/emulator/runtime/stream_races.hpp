// The words for races that reach beyond one launch.
#pragma once

#include "cuda/emulator/runtime/context.hpp"

namespace pixelrace::emu {

Finding race_between_streams(Context& context, const Work& later, const History::Conflict& conflict);
Finding race_with_the_host(Context& context, size_t region, const HostWatch::Contact& contact,
                           bool host_writes, Site site);

}  // namespace pixelrace::emu
