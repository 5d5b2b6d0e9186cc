#pragma once

#include "cuda/device/backend.hpp"
#include "cuda/device/runtime.hpp"

namespace pixelrace {

/// Queues the launches of any test but kOwnTest.
void launch_built_in_test(const Stream& stream, const DrawFragments& draw);

}  // namespace pixelrace
