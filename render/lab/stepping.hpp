// Joins the scene's stepper settings to the emulator's problems and moves.
#pragma once

#include "cuda/emulator/explore/stepper.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Gives the scene's own kernel if that is the test, and otherwise the built-in text.
std::string_view text_of(const Scene& scene, DepthTest test);

/// Gives the kernel that the scene studies, with its task.
KernelRequest studied_kernel(const Scene& scene);
/// Gives the lab's stepper settings, with its five threads on one pixel if they name no fragments.
Stepping input_of(const Lab& lab);

/// Makes the moves of Lab::schedule. Where the test races, a thread reads in its first move, compares in its
/// second and writes in its third. Otherwise it has one move.
void follow_schedule(emu::Stepper& stepper, std::string_view schedule, bool races);

}  // namespace pixelrace
