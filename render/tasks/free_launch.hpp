// A kernel with no task: the user says how it is launched, and it is checked for races.
#pragma once

#include <variant>

#include "cuda/emulator/explore/problem.hpp"

namespace pixelrace::emu {

/// A number as it was typed, or a buffer.
using Argument = std::variant<std::string, Array>;

struct FreeLaunch {
  /// May be empty if the text has one kernel.
  std::string entry;
  Dimensions grid, block;
  size_t dynamic_shared_bytes = 0;
  std::vector<Argument> arguments;
};

/// "N", "NxM" or "NxMxK". Throws UsageError.
Dimensions parse_dimensions(std::string_view text);

/// Each item is a number, "zeros:BYTES", or a .npy file for `read`. Throws UsageError.
std::vector<Argument> parse_arguments(std::string_view list,
                                      const std::function<Array(const std::string&)>& read);

/// `source` lends the buffers their names and types. Throws KernelError if the launch does not fit the
/// kernel.
Problem problem_of(const ModulePtr& module, std::string_view source, const FreeLaunch& wanted);

}  // namespace pixelrace::emu
