// A report as people read it. A terminal and the window show the same parts, each in its own way.
#pragma once

#include "cuda/emulator/report/report.hpp"

namespace pixelrace::emu {

/// A line of the source that a report underlines.
struct Excerpt {
  /// The file has no name if it is the kernel's own.
  std::string file;
  int line;
  /// This is the line without its indent and its comment. It is empty if it may not be shown.
  std::string code;
  std::string role;
};

/// Places that follow each other on one line are one excerpt.
std::vector<Excerpt> excerpts_of(const Report& report);

struct Span {
  enum class Style : uint8_t { kPlain, kVerdict, kPlace, kUnderline, kHint };
  Style style;
  std::string text;
};

/// Gives the report on the kernel in `file`, as a terminal shows it. The label is its verdict or its kind.
std::vector<Span> spans_of(const Report& report, const std::string& file, std::string_view label);

}  // namespace pixelrace::emu
