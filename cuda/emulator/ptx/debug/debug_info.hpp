// What the compiler's DWARF says about the user's variables.
#pragma once

#include "cuda/emulator/ptx/line_table.hpp"
#include "cuda/emulator/ptx/syntax.hpp"

namespace pixelrace::emu {

/// The bytes of a `.section`. Where it names a symbol they are zero.
struct Section {
  std::string bytes;
  std::map<size_t, std::string> symbols;
};

/// Gives the variables their types and lines, and the functions their declarations. With `locations`, the
/// functions get their watches too. Throws KernelError.
void read_debug_info(Syntax& syntax, const Section& info, const Section& abbreviations,
                     const std::optional<Section>& locations, const LineTable& lines);

/// The compiler puts a function's local arrays and structs into one "depot". This makes each a variable of
/// its own, so that an index which runs from one into the next is noticed.
void split_depot(Syntax& syntax, Function& function);
/// Code for debugging stores a vector that a call has returned part by part, where optimised code has one
/// store. This gives the first part the whole vector's alignment.
void align_returned_vectors(Function& function);
/// Gives the function's `__shared__` variables the types of the pointers that kTypeProbe names.
void type_shared_variables(Syntax& syntax, const Function& function);

}  // namespace pixelrace::emu
