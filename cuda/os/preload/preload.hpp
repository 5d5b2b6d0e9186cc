// The program's side. It is loaded into every process of a build, so it needs nothing but the C library.
#pragma once

#include "cuda/os/preload/protocol.hpp"

#define PIXELRACE_EXPORT extern "C" __attribute__((visibility("default")))

namespace pixelrace::preload {

using Words = decltype(Request::words);
using Stack = decltype(Request::stack);
using Answer = decltype(Command::words);

Stack present_stack();
/// CUDA does not work in a child that was forked after its first use.
bool is_forked();
/// This thread is within ask().
bool is_asking();
/// Ends the process if Pixelrace says so, or has gone.
Answer ask(const char* name, const Words& words, const Stack& stack);
Registration* add_registration(Registration registration);

/// Gives null unless this thread has an OpenGL context. The program may have loaded the library by itself.
void* gl_function(const char* name);

void protect(uint64_t address, uint64_t bytes, Protection protection);
/// Takes the signals of faults, ahead of any handler that the program has set.
void catch_faults();
/// Takes the other signals of a crash, unless the program has a handler for them.
void catch_crashes();

}  // namespace pixelrace::preload
