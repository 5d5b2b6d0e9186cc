#include "app/export/empty_frames.hpp"

#include <fmt/format.h>

namespace pixelrace {

void EmptyFrames::add(int frame, const std::string& reason) {
  std::vector<Span>& spans = by_reason_[reason];
  if (spans.empty() || spans.back().last + 1 != frame) spans.push_back({frame, frame});
  spans.back().last = frame;
}

std::vector<std::string> EmptyFrames::warnings(bool are_numbered) const {
  std::vector<std::string> all;
  for (const auto& [reason, spans] : by_reason_) {
    std::string numbers;
    for (const auto& [first, last] : spans) {
      numbers += fmt::format("{}{}", numbers.empty() ? "" : ", ", first);
      if (last > first) numbers += fmt::format("-{}", last);
    }
    const bool is_one = spans.front().first == spans.back().last;
    all.push_back(!are_numbered ? "the picture is empty: " + reason
                  : is_one      ? fmt::format("frame {} is empty: {}", numbers, reason)
                                : fmt::format("frames {} are empty: {}", numbers, reason));
  }
  return all;
}

}  // namespace pixelrace
