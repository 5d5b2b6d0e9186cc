// Small helpers for the words that files hold.
#pragma once

#include "cuda/base/text.hpp"
#include "cuda/os/file.hpp"

namespace pixelrace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline std::string lower_extension(const fs::path& path) { return lower_case(path.extension().string()); }

/// The start of `text` in quotes, safe to show whatever bytes it holds.
std::string excerpt(std::string_view text);

/// `text` with whatever is not UTF-8 replaced.
std::string valid_utf8(std::string_view text);

/// The same, with no control characters but tabs and line breaks, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// A cell of CSV. It is quoted, and behind an apostrophe wherever a spreadsheet would take it for a formula,
/// a number or a date.
std::string text_cell(std::string_view text);

/// With LF in place of each CRLF or CR.
std::string with_plain_line_ends(std::string_view text);

/// Finite numbers between commas or white space, in brackets or not; nothing if the text holds anything else.
std::optional<std::vector<double>> parse_numbers(std::string_view text);

}  // namespace pixelrace
