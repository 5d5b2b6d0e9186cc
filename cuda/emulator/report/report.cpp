#include "cuda/emulator/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/emulator/explore/shrink.hpp"

namespace pixelrace::emu {
namespace {

std::string what_was_tried(const SearchResult& found, uint64_t threads) {
  const std::string who = counted(threads, "thread");
  if (!found.is_exhaustive) {
    return fmt::format("No race in {} of {}. They are a sample and not all of them, so this is no proof.",
                       counted(found.schedules, "schedule"), who);
  }
  if (found.is_deterministic) {
    return fmt::format(
        "No race in {} of {}. That covers all of them, since no order of these threads can make a "
        "difference.",
        counted(found.schedules, "schedule"), who);
  }
  return fmt::format("No race in {} of {}. That is all of them, but for orders that cannot differ.",
                     counted(found.schedules, "schedule"), who);
}

/// Of a run that never ends, its first steps are enough to show the loop.
Witness opening_of(const Failure& failure) {
  constexpr uint32_t kSteps = 12;
  return {failure.threads, {{failure.threads.at(0), Move::Kind::kStep, kSteps}}};
}

void explain(Report& report, const Problem& problem, const SearchResult& found, Failure failure,
             Progress& progress) {
  // A judge sees only the end, so where it cannot name two rivals, the race names them.
  const bool lacks_rivals = failure.verdict == Verdict::kWrong && failure.threads.size() < 2;
  const Race* cause = lacks_rivals && !found.races.empty() ? found.races.data() : nullptr;
  if (cause != nullptr)
    failure.threads.insert(failure.threads.end(), {cause->first.thread, cause->second.thread});
  if (lacks_rivals && failure.threads.empty()) failure.threads = {0};
  const auto is_the_same = [&](Stepper& stepper) {
    const std::optional<Failure> again = stepper.failure();
    if (!again || again->verdict != failure.verdict) return false;
    // The threads that race, or the one that faults or hangs, must be among those that the student sees.
    if (again->race) return again->race->is_among(stepper.shown());
    return again->line == failure.line &&
           (again->threads.empty() || std::ranges::count(stepper.shown(), again->threads[0]) > 0);
  };
  const std::optional<Witness> witness =
      found.exceeded_budget && !failure.threads.empty() ? opening_of(failure)
      : found.exceeded_budget || failure.verdict == Verdict::kError
          ? std::nullopt
          : shrink(problem, failure, {found.conflicting_threads, found.moves}, is_the_same, progress);
  if (witness) {
    Stepper stepper(problem, witness->threads, progress);
    if (failure.race) stepper.stop_at(*failure.race);
    for (const Move& move : witness->moves) stepper.apply(move);
    const Trace& trace = report.witness.emplace(trace_of(stepper));
    if (trace.failure && trace.failure->verdict == failure.verdict) failure = *trace.failure;
    report.account = trace.account();
  }
  report.verdict = failure.verdict;
  report.summary = cause != nullptr ? fmt::format("{} {}", failure.text, text_of(*cause)) : failure.text;
  if (failure.line > 0 && !failure.race)
    report.remarks.push_back({Remark::Kind::kError, failure.line, failure.text});
}

}  // namespace

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

Report check(const Problem& problem, const SearchBudget& budget, Progress& progress) {
  const SearchResult found = search(problem, budget, progress);
  Report report{.races = found.races,
                .schedules = found.schedules,
                .is_exhaustive = found.is_exhaustive,
                .printed = found.printed};
  if (found.failure) {
    explain(report, problem, found, *found.failure, progress);
  } else {
    report.summary = what_was_tried(found, problem.most_threads());
  }
  if (found.absence && problem.judge) {
    const auto [thread, line, is_from_barrier] = *found.absence;
    const std::string what = fmt::format("{} ends without reaching the {} on line {}", thread,
                                         is_from_barrier ? "barrier" : "warp primitive", line);
    report.remarks.push_back({Remark::Kind::kWarning, line,
                              fmt::format("thread {}, and CUDA wants every {} to reach it", what,
                                          is_from_barrier ? "thread of the block" : "lane of its mask")});
    if (report.verdict == Verdict::kWrong) report.summary += fmt::format(" Thread {}.", what);
  }
  if (found.reads_unwritten_at > 0 && report.verdict != Verdict::kRace) {
    constexpr const char* kWhat =
        "reads shared memory that no thread has written, and a GPU does not clear it";
    report.remarks.push_back(
        {Remark::Kind::kWarning, found.reads_unwritten_at, fmt::format("this {}", kWhat)});
    report.summary += fmt::format(" Line {} {}.", found.reads_unwritten_at, kWhat);
  }
  for (const std::string& doubt : problem.notes) report.summary += " " + doubt;
  return report;
}

Report report_of(const KernelError& error) {
  return {.verdict = error.verdict, .summary = sentence(error.what()), .remarks = error.remarks};
}

}  // namespace pixelrace::emu
