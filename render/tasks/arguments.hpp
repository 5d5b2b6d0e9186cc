// The arguments of a free launch, as the user types them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace {

/// Numbers stay text until the parameter's type is known.
struct Argument {
  enum class Kind : uint8_t {
    kNumber,
    /// zeros:BYTES
    kZeros,
    /// unwritten:COUNT
    kUnwritten,
    /// random:COUNT, then perhaps :LOW..HIGH and :seed=N
    kRandom,
    kFile,
    /// [a,b], and perhaps *COUNT to repeat it
    kList,
    /// {a,b}
    kStruct
  };
  Kind kind;
  /// This is the text as it was typed, and where in the list that starts.
  std::string text;
  size_t start = 0;
  uint64_t count = 1;
  std::string low, high;
  std::optional<uint64_t> seed;
  std::vector<Argument> items;
};

/// Throws UsageError.
std::vector<Argument> parse_arguments(std::string_view list);
/// Gives the list with the name that `rename` makes for each .npy file. A bad list stays as it is.
std::string with_files_renamed(const std::string& list,
                               const std::function<std::string(const std::string&)>& rename);
/// Gives the bits of a number as a parameter of this type holds it, or nothing if it does not fit.
std::optional<emu::Word> bits_in(std::string_view text, emu::Type type);

}  // namespace pixelrace
