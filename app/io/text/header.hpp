#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/text/cells.hpp"

namespace pixelrace {

/// Reads the lines of words with which PLY and PCD files begin. They may end in LF, CRLF or CR.
class TextHeader {
 public:
  /// `last_keyword` is what ends the header, for the message if nothing does.
  TextHeader(const InputFile& file, std::string_view last_keyword)
      : file_(file), last_keyword_(last_keyword), text_(file.read_up_to(0, kMaxTextBytes)) {
    if (text_.starts_with(kByteOrderMark)) offset_ = kByteOrderMark.size();
  }

  /// The words of the next line that has any. They last as long as this object.
  std::vector<std::string_view> next_words() {
    while (true) {
      const std::size_t end = std::min(text_.find_first_of("\r\n", offset_), text_.size());
      if (end == text_.size() && text_.size() < file_.size()) {
        file_.fail("expected {} within the 1 MiB that a header may take, found none", last_keyword_);
      }
      if (offset_ == text_.size()) {
        file_.fail("line {}: expected {}, found the end of the file", next_line(), last_keyword_);
      }
      line_ = std::string_view(text_).substr(offset_, end - offset_);
      const bool both = text_.compare(end, 2, "\r\n") == 0;
      // After a header of bare returns, a line feed is the first byte of the data.
      if (++line_number_ == 1) bare_returns_ = !both && text_[end] == '\r';
      offset_ = std::min(end + (both && !bare_returns_ ? 2 : 1), text_.size());
      std::vector<std::string_view> words = split_cells(line_, ' ');
      if (!words.empty()) return words;
    }
  }

  /// The byte and the line that follow what has been read.
  std::uint64_t offset() const { return offset_; }
  std::uint64_t next_line() const { return line_number_ + 1; }

  /// Blames the line last read.
  [[noreturn]] void fail_expecting(std::string_view expected) const {
    file_.fail("line {}: expected {}, found {}", line_number_, expected, excerpt(line_));
  }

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
