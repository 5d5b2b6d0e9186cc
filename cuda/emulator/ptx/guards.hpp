// Rewrites PTX so that a kernel stops by itself where it would fault or hang. A real fault can freeze every
// window on the card while the driver recovers, whichever process it was in.
#pragma once

#include <string>

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

/// A thread writes why it ends early to one word. Once that is set, by anyone, every loop ends its thread.
enum class Stop : uint8_t { kNone, kAccess, kTrap, kLanes, kTime };

/// This constant array of Words must be filled before a launch. It holds the address of that word, and then
/// the start and the end of each buffer, the read-only ones first.
constexpr const char* kGuardTable = "pixelrace_guards";

/// An access must be aligned, and inside one buffer or variable. A function that is not inlined cannot name
/// its caller's shared and local variables, so it may reach all of that memory. Throws KernelError.
std::string with_guards(std::string_view ptx, size_t read_only_buffers, size_t buffers);

}  // namespace pixelrace::emu
