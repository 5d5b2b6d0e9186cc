#pragma once

namespace pixelrace {

/// The first thing that a `main` calls. If this process was started as a Helper, it does its job and returns
/// true, and `main` must then return.
bool serve_as_helper(int argc, const char* const* argv);

}  // namespace pixelrace
