#pragma once

#include "cuda/emulator/runtime/context.hpp"

namespace pixelrace::emu {

/// Answers one thread of the program, from its first request until it ends.
void serve_thread(Context& context, Connection& connection, const preload::Request& first);
/// Keeps waiting work going while the host makes no call, until the process ends.
void serve_process(Context& context, Connection& lifeline);

}  // namespace pixelrace::emu
