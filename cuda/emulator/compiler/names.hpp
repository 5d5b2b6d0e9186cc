// The names that a kernel's writer is likely to want, for an editor to complete and for "did you mean".
#pragma once

#include <span>

#include "cuda/emulator/ptx/kernel_error.hpp"

namespace pixelrace::emu {

struct CudaName {
  std::string_view name;
  /// It says how the name is used, in a few words.
  std::string_view help;
};

/// The commonest come first.
std::span<const CudaName> cuda_names();

/// Gives the variable that `text` declares first with this type, or "t" if it has none.
std::string variable_of_type(std::string_view text, std::string_view type);

/// Adds a hint to each error about an unknown name, if a known one is spelled nearly so. `declarations` may
/// have the struct that the kernel is given.
void suggest_names(std::vector<Remark>& errors, std::string_view text, std::string_view declarations);

}  // namespace pixelrace::emu
