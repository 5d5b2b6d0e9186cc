// Checking and stepping through the kernel that a scene studies.
#pragma once

#include "app/io/files/input_file.hpp"
#include "cuda/emulator/device/device.hpp"
#include "render/scene/scene.hpp"
#include "render/tasks/checking.hpp"

namespace pixelrace {

/// Calls the other check_kernel, with a reader of .npy files.
Checked check_kernel(const KernelRequest& request, Progress& progress);

/// Makes the scene's moves and, with `to_the_end`, all the rest. Throws if the kernel cannot be launched.
emu::Trace step_through(const Scene& scene, Progress& progress, bool to_the_end = false);

/// Opens the witness in the scene's stepper.
void show_witness(Scene& scene, const Stepping& witness);

/// A NumPy array of numbers, as a kernel's buffer: in C order, and little-endian.
emu::Allocation read_npy(const InputFile& file);

}  // namespace pixelrace
