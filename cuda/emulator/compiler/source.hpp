// Prepares a user's text for the compiler.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pixelrace::emu {

using SourceWords = std::vector<std::string_view>;

/// Splits CUDA text into names, numbers, literals, single signs and whole lines of the preprocessor, and
/// drops its comments. The words point into `text`.
SourceWords source_words(std::string_view text);

/// A number counts as a name too.
bool is_a_name(std::string_view word);

/// Puts spaces in place of whatever the device code does not use, so every line keeps its number.
/// A copy of the struct in `declarations` goes too. Throws KernelError if that copy has other fields.
std::string without_host_code(std::string text, std::string_view declarations);

struct Header {
  const char* name;
  const char* text;
};

/// Lists all that a kernel can include. The first comes before every kernel, and holds what the others would
/// bring.
std::span<const Header> headers();

}  // namespace pixelrace::emu
