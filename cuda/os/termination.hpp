#pragma once

#include <functional>
#include <thread>

namespace pixelrace {

/// While one exists, the ways in which a logout ends a program leave it time to keep the user's work.
class TerminationWatch {
 public:
  /// `wake` is called on another thread when a signal comes. `on_exit` is called if a library ends the
  /// program, as Xlib does when the display goes.
  TerminationWatch(void (*wake)(), std::function<void()> on_exit);
  TerminationWatch(const TerminationWatch&) = delete;
  TerminationWatch& operator=(const TerminationWatch&) = delete;
  ~TerminationWatch();

  /// SIGTERM, SIGHUP or SIGINT has come, and has woken the window's loop.
  static bool is_signalled();
  /// If so, ends the program as that signal would have.
  static void die_if_signalled();

 private:
  std::jthread thread_;
};

}  // namespace pixelrace
