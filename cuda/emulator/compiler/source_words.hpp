#pragma once

#include <string_view>
#include <vector>

namespace pixelrace::emu {

using SourceWords = std::vector<std::string_view>;

/// CUDA text without its comments: names, numbers, literals, single signs, and whole lines of the
/// preprocessor. They point into `text`.
SourceWords source_words(std::string_view text);

/// Or a number.
bool is_a_name(std::string_view word);

}  // namespace pixelrace::emu
