#pragma once

#include "app/kernel/text_buffer.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// The part of a kernel that is put before a class.
struct Listing {
  Listing(const TextBuffer& whole, const Presentation& presentation) {
    const auto lines = static_cast<double>(whole.lines());
    const auto first = static_cast<size_t>(presentation.lines.value_or(0, 1)),
               last = static_cast<size_t>(std::min(presentation.lines.value_or(1, lines), lines));
    std::string text;
    for (size_t number = first; number <= last; ++number) {
      const size_t start = whole.start_of(number - 1), end = whole.end_of(number - 1);
      std::string line;
      for (size_t at = start; at < end; ++at) {
        if (presentation.comments || whole.inks()[at] != Ink::kComment) line += whole.text()[at];
      }
      line.erase(line.find_last_not_of(" \t") + 1);
      if (line.empty() && (start < end || numbers.empty() || number == last)) continue;
      text.append(numbers.empty() ? "" : "\n").append(line);
      numbers.push_back(static_cast<int>(number));
    }
    buffer = TextBuffer(text);
  }

  TextBuffer buffer;
  /// What each of its lines is in the whole text, from 1.
  std::vector<int> numbers;

  /// From 1, or 0 if that line of the whole text is left out.
  int line_for(int number) const {
    const auto found = std::ranges::find(numbers, number);
    return found == numbers.end() ? 0 : static_cast<int>(found - numbers.begin()) + 1;
  }
};

}  // namespace pixelrace
