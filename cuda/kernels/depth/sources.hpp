#pragma once

#include "cuda/emulator/compiler/compiler.hpp"
#include "cuda/kernels/depth/list.hpp"

namespace pixelrace {

/// The text of frame.cuh, which is compiled before each depth test.
extern const char* const kFrameDeclaration;

/// Gives the text of any test but kOwnTest.
std::string_view source_of(DepthTest test);

/// A built-in test's text needs no compiler, as long as scripts/compile-depth-tests has seen it. Gives null
/// for any other.
emu::ModulePtr built_in_module(std::string_view text);
/// Gives the optimised code of any test but kOwnTest. Throws as emu::compile does.
emu::ModulePtr module_of(DepthTest test, const Progress& progress);

}  // namespace pixelrace
