#pragma once

#include <string>

namespace pixelrace {

/// The values' bytes, one after another.
template <class... Values>
std::string pack(Values... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

}  // namespace pixelrace
