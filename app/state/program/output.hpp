#pragma once

#include <deque>

#include "app/io/files/strings.hpp"

namespace pixelrace {

/// The last lines that a program has printed, as text that can be shown.
class ProgramOutput {
 public:
  static constexpr size_t kMostLines = 10'000, kLongestLine = 1000;

  void add(std::string_view bytes) {
    while (!bytes.empty()) {
      const size_t end = std::min(bytes.find_first_of("\r\n"), bytes.size());
      if (end > 0 && std::exchange(has_returned_, false)) open_line_.clear();
      open_line_.append(bytes.substr(0, std::min(end, kLongestLine - open_line_.size())));
      if (!std::exchange(is_open_, true)) lines.emplace_back();
      lines.back() = printable(open_line_) + (open_line_.size() == kLongestLine ? "…" : "");
      has_returned_ = has_returned_ || end < bytes.size();
      if (end < bytes.size() && bytes[end] == '\n') is_open_ = false;
      bytes.remove_prefix(std::min(end + 1, bytes.size()));
    }
    for (; lines.size() > kMostLines; ++dropped_lines) lines.pop_front();
  }
  void add_note(const std::string& words) {
    add((is_open_ ? "\npixelrace: " : "pixelrace: ") + words + '\n');
  }

  std::deque<std::string> lines;
  size_t dropped_lines = 0;

 private:
  std::string open_line_;
  /// A carriage return lets the next text take the place of the line.
  bool is_open_ = false, has_returned_ = false;
};

}  // namespace pixelrace
