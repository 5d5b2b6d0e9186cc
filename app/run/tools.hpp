#pragma once

#include <optional>

namespace pixelrace {

/// Under `run`, each compiler and linker starts this program in its place. This changes the tool's arguments
/// and runs it. Gives its exit status, or nothing if the arguments are for something else.
std::optional<int> serve_as_tool(int argc, char** argv);

}  // namespace pixelrace
