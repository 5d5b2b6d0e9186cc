#pragma once

#include <span>

namespace pixelrace::emu {

struct Header {
  const char* name;
  const char* text;
};

/// Lists all that a kernel can include. The first comes before every kernel, and holds what the others would bring.
std::span<const Header> headers();

}  // namespace pixelrace::emu
