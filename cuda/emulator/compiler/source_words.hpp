#pragma once

#include <string_view>
#include <vector>

namespace pixelrace::emu {

using SourceWords = std::vector<std::string_view>;

/// Splits CUDA text into names, numbers, literals, single signs and whole lines of the preprocessor, and drops
/// its comments. The words point into `text`.
SourceWords source_words(std::string_view text);

/// A number counts as a name too.
bool is_a_name(std::string_view word);

}  // namespace pixelrace::emu
