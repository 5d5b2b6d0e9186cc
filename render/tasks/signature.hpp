// PTX keeps neither the names of a kernel's parameters nor what they point to. These are read from its text,
// and serve only to word messages.
#pragma once

#include "cuda/emulator/device/address_space.hpp"

namespace pixelrace::emu {

struct Declared {
  std::string name;
  bool is_pointer = false;
  Element element;
};

/// Always gives `count` of them. Where the text is too hard to read, they are "argument1" and so on.
std::vector<Declared> parameters_in(std::string_view source, std::string_view kernel, size_t count);

}  // namespace pixelrace::emu
