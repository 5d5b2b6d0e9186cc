#pragma once

#include "app/cli/command_line.hpp"
#include "app/loading/load_cloud.hpp"

namespace pixelrace {

/// Each throws Error or UsageError on failure.
void run_view(const Invocation& invocation);
void run_render(const Invocation& invocation);
void run_slides(const Invocation& invocation);
/// Returns whether every kernel is right.
bool run_check(const Invocation& invocation);
/// Returns the exit status.
int run_whole_program(const Invocation& invocation);
void run_info(const Invocation& invocation);
void run_bench(const Invocation& invocation);
void run_cache(const Invocation& invocation);
void run_doctor(const Invocation& invocation);

/// What a command may use to load a cloud. It warns if the stored settings are damaged.
LoadResources load_resources_for(const Invocation& invocation);

/// Runs the command that the arguments name, and returns the exit status.
int run_program(int argc, char** argv);

}  // namespace pixelrace
