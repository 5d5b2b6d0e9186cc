#pragma once

#include "app/kernel/text_buffer.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// The part of a kernel that is put before a class.
struct Listing {
  Listing(const TextBuffer& whole, const Presentation& presentation);

  TextBuffer buffer;
  /// What each of its lines is in the whole text, from 1.
  std::vector<int> numbers;

  /// From 1, or 0 if that line of the whole text is left out.
  int line_for(int number) const;
};

}  // namespace pixelrace
