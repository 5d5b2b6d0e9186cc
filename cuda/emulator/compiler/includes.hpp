// Joins a kernel's text and its own headers. The compiler can open no file, so it only ever sees what the
// caller has chosen to hand over.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "cuda/emulator/ptx/source.hpp"

namespace pixelrace::emu {

struct Include {
  std::string name;
  /// It is in quotes, and not in angle brackets.
  bool is_quoted;

  /// It is one of the usual headers of C and CUDA, which need no file of the user's.
  bool is_built_in() const;
};

/// Gives nothing unless the line of the preprocessor is an #include with a plain name.
std::optional<Include> include_in(std::string_view directive);

/// Gives the header that a file of the name `from` asks for, or nothing if there is none. One file must
/// always get one name. An Error becomes the compiler's, unless an #if skips that line.
using FindHeader = std::function<std::optional<SourceFile>(const Include& include, const std::string& from)>;

/// Each of `macros` is "NAME" or "NAME=VALUE". Throws KernelError.
SourcePtr join_source(SourceFile kernel, std::span<const std::string> macros, const FindHeader& find);

}  // namespace pixelrace::emu
