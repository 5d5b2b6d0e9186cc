// Runs programs with the stand-in runtime preloaded, and is the GPU of every process that they start.
#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <set>
#include <thread>

#include "app/run/run_report.hpp"
#include "cuda/base/progress.hpp"
#include "cuda/emulator/recording/recording.hpp"
#include "cuda/emulator/report/report.hpp"
#include "cuda/os/child.hpp"
#include "cuda/os/guest.hpp"

namespace pixelrace {

/// These are called on any thread, but one at a time.
struct RunListener {
  /// The label is the finding's kind, or "error".
  std::function<void(std::string_view label, const emu::Report&)> on_finding;
  std::function<void(const std::string&)> on_note;
  /// It gets the launch that is running, if any. Returns false to interrupt the run.
  std::function<bool(const Progress*)> on_waiting;
  /// If this is set, it gets what the programs print, in place of this process's own output.
  std::function<void(std::string_view)> on_output;
  /// If this is set, it hears that the building is over, and which of the user's files went into that.
  std::function<void(const std::set<fs::path>&)> on_built;
};

class RunSession : NonCopyable {
 public:
  /// `recording` may be null. Programs run in `folder`, unless that is empty.
  RunSession(RunReport& report, RunListener listener, emu::Recording* recording, fs::path folder);
  ~RunSession();

  /// Runs the program to its end. Throws Cancelled if the run is interrupted.
  Child::End run(const fs::path& program, const Arguments& arguments, const Variables& more = {});
  const Variables& variables() const { return variables_; }

 private:
  class Process;
  struct Served {
    explicit Served(Connection accepted) : connection(std::move(accepted)) {}

    Connection connection;
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };

  void serve(Connection& connection);
  void pass_on_output();
  /// Returns false to interrupt the run.
  bool look_after_processes();
  void end_processes();

  /// This guards the report, the listener and the lists.
  std::mutex mutex_;
  RunReport& report_;
  RunListener listener_;
  emu::Recording* recording_;
  fs::path folder_;
  std::optional<OutputTerminal> terminal_;
  std::set<std::string> said_;
  Listener socket_;
  MemoryFile runtime_;
  Variables variables_;
  std::map<int, std::shared_ptr<Process>> processes_;
  std::list<Served> served_;
};

}  // namespace pixelrace
