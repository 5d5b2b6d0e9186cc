#pragma once

#include <string_view>

namespace pixelrace {

/// A file that was compiled into the program, by its path in the source tree. Fonts and the stand-in runtime
/// go by their role.
std::string_view embedded_file(std::string_view name);

}  // namespace pixelrace
