#pragma once

#include "cuda/emulator/device/finding.hpp"
#include "cuda/emulator/runtime/status.hpp"
#include "cuda/os/guest.hpp"

namespace pixelrace::emu {

/// The number of a call stack of the program.
using Site = uint32_t;

/// A call returns this error to the program.
struct Failure : std::exception {
  explicit Failure(Status code) : status(code) {}
  Status status;
};

/// The process cannot go on, and the observer has been told why.
struct Stopped : std::exception {};

/// What the runtime needs of whoever runs the program: its files and lines, and an ear for what is found.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual Site site_of(std::span<const uint64_t> stack) = 0;
  /// Gives the innermost line that is the user's, or 0. This is slow the first time.
  virtual int line_of(Site site) = 0;
  /// All lines are in this source, which grows.
  virtual SourcePtr source() = 0;
  virtual void add_files_of(std::string_view ptx) = 0;
  /// Says what has asked for NVIDIA's driver there, and why that cannot work.
  virtual std::string explain_driver_use(Site site) = 0;

  virtual void on_launch() = 0;
  virtual void on_finding(const Finding& finding) = 0;
  /// The emulator lacks something, or has met a limit.
  virtual void on_refusal(const Finding& reason) = 0;
  virtual void on_crash(Site site, int signal) = 0;
  /// The user is told each such sentence once.
  virtual void on_note(const std::string& sentence) = 0;

  /// Gives such as " on line 4 of main.cu", or nothing if no line is known.
  std::string at(Site site) { return line_of(site) > 0 ? " on " + source()->name_of(line_of(site)) : ""; }
  [[noreturn]] void refuse(Site site, const std::string& message) {
    on_refusal({.message = message, .places = {{line_of(site)}}});
    throw Stopped();
  }
};

}  // namespace pixelrace::emu
