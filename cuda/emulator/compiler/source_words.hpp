// Prepares a user's text for the compiler.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/emulator/ptx/syntax.hpp"

namespace pixelrace::emu {

using SourceWords = std::vector<std::string_view>;

/// Splits CUDA text into names, numbers, literals, single signs and whole lines of the preprocessor, and
/// drops its comments. The words point into `text`.
SourceWords source_words(std::string_view text);

/// A number counts as a name too.
bool is_a_name(std::string_view word);

struct DeviceCode {
  std::string text;
  /// These headers were not found, and the kernel seems not to need them. Each has its line in the text.
  std::vector<std::pair<std::string, size_t>> missing_headers;
  /// The host code fills these variables, on these lines.
  std::vector<std::pair<std::string, size_t>> filled_variables;
};

/// Puts spaces in place of whatever the device code does not use, so every line keeps its number.
/// A copy of the struct in `declarations` goes too. Throws KernelError if that copy has other fields.
DeviceCode without_host_code(const Source& source, std::string_view declarations, std::string_view instance);
/// Gives such as "blur<16>", if that is the only instance which the host code launches of that kernel, or of
/// any.
std::string launched_instance(std::string_view text, std::string_view kernel);

/// Gives the index in a Source of a file that is the user's.
using FileFinder = std::function<std::optional<size_t>(const std::string& path)>;

/// Adds what keeps the compiler from hiding a fault or a type, even with no optimiser. Every line keeps its
/// number. `compiled` is the text as written. Its lines are the text's own or, if a preprocessor has marked
/// the files in it, those of the files that `files` knows.
std::string instrumented(std::string_view text, const Syntax& compiled, const FileFinder& files = {});
/// Defines what those additions call.
std::string helpers_of_instrumented_text();

struct Header {
  const char* name;
  const char* text;
};

/// Lists all that a kernel can include. The first comes before every kernel, and holds what the others would
/// bring.
std::span<const Header> headers();

}  // namespace pixelrace::emu
