#pragma once

#include "cuda/emulator/compiler/compiler.hpp"
#include "cuda/kernels/depth/list.hpp"

namespace pixelrace {

/// The text of frame.cuh, which is compiled before each depth test.
extern const char* const kFrameDeclaration;

/// Gives the text of any test but kOwnTest.
std::string_view source_of(DepthTest test);

/// A text of the zbuffer task, ready for the machine. A built-in test's text needs no compiler, as long as
/// scripts/compile-depth-tests has seen it. Throws as emu::compile does.
emu::Compiled compile_depth_test(std::string_view text, const Progress& progress);

}  // namespace pixelrace
