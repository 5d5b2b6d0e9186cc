// Turns the lines that PTX names into those of a Source.
#pragma once

#include "cuda/emulator/ptx/source.hpp"

namespace pixelrace::emu {

/// Gives the path in each `.file` directive, by its number.
std::map<size_t, std::string> files_named_in(std::string_view ptx);
/// Takes the quotes and the escapes from a file's name, as a compiler writes it.
std::string unquoted(std::string_view quoted);

class LineTable {
 public:
  /// A joined source is the file kKernelFile, or else the first.
  LineTable(std::string_view ptx, const Source& source);

  /// Gives 0 for a line that is not the user's.
  int line_of(size_t file, size_t line) const;

 private:
  const Source& source_;
  /// This has the index in Source::files for the number of each file of the user's.
  std::map<size_t, size_t> files_;
};

}  // namespace pixelrace::emu
