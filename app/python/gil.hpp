#pragma once

#include <nanobind/nanobind.h>

#include "cuda/base/basics.hpp"

namespace pixelrace {

/// Lets other threads run while it lives, until Python begins to exit.
///
/// An exiting Python ends a daemon thread that asks for the GIL, which aborts the process if the thread is
/// inside C++, and then destroys statics that the thread's work may be using. So the exit waits for the calls
/// that are under way, and later ones keep the GIL.
class ReleasedGil : NonCopyable {
 public:
  ReleasedGil();
  ~ReleasedGil();

  /// Call it once, as the module is imported.
  static void watch_for_exit();

 private:
  PyThreadState* thread_ = nullptr;
};

}  // namespace pixelrace
