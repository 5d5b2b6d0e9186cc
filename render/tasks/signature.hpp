// PTX keeps neither the names of a kernel's parameters nor what they point to. These are read from its text,
// and serve only to word messages.
#pragma once

#include "cuda/emulator/device/device.hpp"

namespace pixelrace {

struct DeclaredParameter {
  std::string name;
  bool is_pointer = false;
  emu::Element element;
};

/// Always gives `count` of them. Where the text is too hard to read, they are "argument1" and so on.
std::vector<DeclaredParameter> parameters_in(std::string_view source, std::string_view kernel, size_t count);

}  // namespace pixelrace
