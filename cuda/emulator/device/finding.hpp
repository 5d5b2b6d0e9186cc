#pragma once

#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {

/// How one run went wrong.
struct Failure {
  Verdict verdict;
  /// A sentence or two.
  std::string text;
  /// 0 if no one line is to blame.
  int line = 0;
  std::vector<uint32_t> threads;
  std::optional<Race> race;
};

Failure failure_from(const KernelError& error, const ThreadExecutor& executor);
/// With no cure, since one would mislead where the indices are at fault.
std::string text_of(const Race& race);
Failure failure_from(const Race& race);
/// Of a run that has ended: the task's judgement or, without a task, its first race.
std::optional<Failure> judge(const Problem& problem, const ThreadExecutor& executor);

/// With a capital and a full stop.
std::string sentence(std::string words);

}  // namespace pixelrace::emu
