#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/io/files/input_file.hpp"

namespace pixelrace {

/// Reads the lines of words with which PLY and PCD files begin. They may end in LF, CRLF or CR.
class TextHeader {
 public:
  /// `last_keyword` is what ends the header, for the message if nothing does.
  TextHeader(const InputFile& file, std::string_view last_keyword);

  /// The words of the next line that has any. They last as long as this object.
  std::vector<std::string_view> next_words();

  /// The byte and the line that follow what has been read.
  std::uint64_t offset() const { return offset_; }
  std::uint64_t next_line() const { return line_number_ + 1; }

  /// Blames the line last read.
  [[noreturn]] void fail_expecting(std::string_view expected) const;

 private:
  const InputFile& file_;
  std::string_view last_keyword_;
  std::string text_;
  std::string_view line_;
  std::size_t offset_ = 0;
  std::uint64_t line_number_ = 0;
  bool bare_returns_ = false;
};

}  // namespace pixelrace
