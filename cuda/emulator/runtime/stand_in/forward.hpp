#pragma once

#include "cuda/emulator/runtime/status.hpp"
#include "cuda/os/preload/preload.hpp"

namespace pixelrace::preload {

/// Has Pixelrace carry out a call of the runtime, and gives its status.
inline int forward(const char* name, const Words& words, const Stack& stack = present_stack()) {
  return is_forked() ? static_cast<int>(emu::Status::kInitializationError)
                     : static_cast<int>(ask(name, words, stack)[0]);
}

}  // namespace pixelrace::preload
