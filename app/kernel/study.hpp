// Checking and stepping through the kernel that a scene studies.
#pragma once

#include "app/io/files/input_file.hpp"
#include "cuda/emulator/device/device.hpp"
#include "cuda/emulator/explore/witness.hpp"
#include "render/scene/scene.hpp"
#include "render/tasks/checking.hpp"

namespace pixelrace {

/// Calls the other check_kernel, with a reader of .npy files.
Checked check_kernel(const KernelRequest& request, Progress& progress);

/// Whether the kernels are launched in the same way. A task's checks have blocks of their own.
bool launches_the_same(const KernelRequest& a, const KernelRequest& b);
/// Whether the scenes also study the same text.
bool studies_the_same(const Scene& a, const Scene& b);

/// A scene with no moves stands at its opening, in the code as written, whose variables are known.
inline bool has_moves(const Lab& lab) { return lab.stepping.moves.is_given() || !lab.schedule.empty(); }
inline emu::Build stepped_build(const Lab& lab) {
  return has_moves(lab) ? lab.stepping.build : emu::Build::kAsWritten;
}

/// Makes the scene's moves and, with `to_the_end`, all the rest. Throws if the kernel cannot be launched.
emu::Trace step_through(const Scene& scene, Progress& progress, bool to_the_end = false);

/// Finds where the scene's schedule becomes worth watching: just before what makes it fail.
emu::Opening opening_of(const Scene& scene, Progress& progress);
/// The witness must be of the scene's kernel.
std::optional<FailingCase> failing_case_of(const Scene& scene, const Stepping& witness, Progress& progress);

/// Puts the witness, with all its moves made, in the scene's stepper.
void show_witness(Scene& scene, const Stepping& witness);

/// A NumPy array of numbers, as a kernel's buffer: in C order, and little-endian.
emu::Allocation read_npy(const InputFile& file);

}  // namespace pixelrace
