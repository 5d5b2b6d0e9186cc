#pragma once

#include "cuda/emulator/explore/problem.hpp"
#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {

/// Runs a problem's launches on a copy of its device, as often as it is restarted. The search and the stepper
/// both drive it.
class ProblemExecutor final : public ThreadExecutor {
 public:
  /// `checks` may be null. Without `conflicts`, any read may be stale.
  ProblemExecutor(const Problem& problem, Checks* checks, const ConflictSet* conflicts, Progress& progress);

  void restart();
  /// Lands every store. Returns false if that was the last launch.
  bool start_next_launch();

  /// Gives what fails the run so far, if anything: a check's finding or, `at_the_end`, a wrong result.
  std::optional<Finding> failure(bool at_the_end);
  /// Gives what fails a run that has ended with this error, which may only be the effect of an earlier
  /// finding.
  Finding failure_after(const KernelError& error);

  /// If this is set, it hears of each store and atomic in global memory, whichever thread makes it.
  std::function<void(uint32_t thread, const Access& access)> on_write;
  /// If this is set, a bad address or a trap ends only its own thread, of which it hears.
  std::function<void(uint32_t thread)> on_fault;

 private:
  bool survives(const Thread& thread, const KernelError& error) override {
    if (!on_fault || error.cause == Cause::kOther || error.cause == Cause::kSynchronisation ||
        thread.state != Thread::State::kReady)
      return false;
    on_fault(thread.id());
    return true;
  }
  void touch(const Thread& thread, const Access& access, uint32_t /*version*/) override {
    if (on_write && access.instruction->writes()) on_write(thread.id(), access);
  }
  void begin(size_t index);
  /// Notes the run's first use. Throws KernelError unless a race may yet turn out to be its cause. Ending the
  /// thread lets the others show that.
  bool use(Thread& thread, UnwrittenValues::Use how, Unwritten used) override;
  void mismatch(const KernelError& error) override { throw KernelError(error); }

  const Problem& problem_;
  Device copy_;
  UnwrittenValues own_origins_;
  std::optional<Finding> unwritten_use_;
};

}  // namespace pixelrace::emu
