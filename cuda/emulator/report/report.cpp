#include "cuda/emulator/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/emulator/explore/single_run.hpp"
#include "cuda/emulator/explore/witness.hpp"
#include "cuda/emulator/report/coverage.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kMostThreadsOfAFault = 4;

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

/// The first steps of a run that never ends are enough to show its loop.
Witness first_steps_of(const Finding& failure) {
  constexpr uint32_t kSteps = 12;
  return {failure.threads, {{failure.threads.at(0), Move::Kind::kStep, kSteps}}};
}

void take_over(Report& report, const Finding& finding) {
  report.places = finding.places;
  report.origin = finding.origin;
  report.hint = finding.hint;
}

/// Gives the race that best explains a wrong result, if there is any.
const Finding* likely_cause(const std::vector<Finding>& findings) {
  const auto race = std::ranges::find_if(
      findings, [](const Finding& each) { return each.race && !each.race->values_agree; });
  return race == findings.end() ? nullptr : &*race;
}

void explain(Report& report, const Problem& problem, const SearchResult& found, Finding failure,
             Progress& progress) {
  // A judge sees only the end, so where it cannot name two threads, the race names them.
  const bool lacks_threads = failure.verdict == Verdict::kWrong && failure.threads.size() < 2;
  const Finding* cause = failure.verdict == Verdict::kWrong ? likely_cause(found.findings) : nullptr;
  if (cause != nullptr && lacks_threads)
    failure.threads.insert(failure.threads.end(), cause->threads.begin(), cause->threads.end());
  if (lacks_threads && failure.threads.empty()) failure.threads = {0};
  const auto is_the_same = [&](Stepper& stepper) {
    const std::optional<Finding> again = stepper.failure();
    if (!again || again->verdict != failure.verdict) return false;
    // The threads that race, or the one that faults or hangs, must be among those that the student sees.
    if (again->race) return again->is_among(stepper.shown());
    return again->line == failure.line &&
           (again->threads.empty() || std::ranges::count(stepper.shown(), again->threads[0]) > 0);
  };
  const std::optional<Witness> witness =
      !found.has_moves                                    ? std::nullopt
      : found.exceeded_budget && !failure.threads.empty() ? first_steps_of(failure)
      : found.exceeded_budget || failure.verdict == Verdict::kError
          ? std::nullopt
          : shrink(problem, failure, {found.conflicting_threads, found.moves}, is_the_same, progress);
  if (witness) {
    Stepper stepper(problem, witness->threads, progress);
    if (failure.race) stepper.stop_at(failure);
    for (const Move& move : witness->moves) stepper.apply(move);
    // The witness may show that race on another element than the search did.
    for (const Finding& race : stepper.races()) {
      if (cause != nullptr && race.is_like(*cause) && race.is_among(witness->threads)) report.cause = race;
    }
    const Trace& trace = report.witness.emplace(trace_of(stepper));
    if (trace.failure && trace.failure->verdict == failure.verdict) failure = *trace.failure;
    // The places say all that matters of an unwritten value, and a fault's many bystanders nothing.
    const bool has_bystanders =
        failure.verdict == Verdict::kFault && witness->threads.size() > kMostThreadsOfAFault;
    if (failure.kind != "uninitialised" && failure.verdict != Verdict::kInconclusive && !has_bystanders)
      report.account = trace.account();
  }
  report.verdict = failure.verdict;
  report.failure = failure;
  if (cause != nullptr && !report.cause) report.cause = *cause;
  add_finding(report.findings, failure);
  report.summary =
      cause != nullptr && lacks_threads ? failure.message + ' ' + cause->message : failure.message;
  take_over(report, cause != nullptr ? *cause : failure);
  // The search has seen all of the races on those lines, and the witness only one.
  if (const std::optional<Race>& race = found.failure.value().race) {
    report.hint = found.failure->hint;
    if (race->values_agree) report.summary += kValuesAgree;
  }
  if (failure.line == 0 || failure.race) return;
  const auto own =
      std::ranges::find(failure.places.rbegin(), failure.places.rend(), failure.line, &Place::line);
  report.remarks.push_back({Remark::Kind::kError, failure.line,
                            own == failure.places.rend() || own->role.empty() ? failure.message : own->role});
  for (const auto& [line, role] : failure.places) {
    if (line != failure.line) report.remarks.push_back({Remark::Kind::kNote, line, role});
  }
}

/// Without a judge, a run that passes is worth only as much as it did.
void weigh(Report& report, const Problem& problem, const SearchResult& found) {
  const Coverage coverage(problem, found);
  if (found.has_stored || coverage.missed_stores.empty()) {
    if (const std::string missed = coverage.in_words(*report.source); !missed.empty())
      report.summary += ' ' + missed;
    return;
  }
  report.verdict = Verdict::kInconclusive;
  report.is_exhaustive = false;
  report.summary = "None of the kernel's stores ran, so this run shows nothing.";
  for (const int line : coverage.missed_stores) report.places.push_back({line, "this store never ran"});
  report.hint = "Try inputs that reach a store, such as random numbers in place of zeros.";
}

}  // namespace

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

Report check(const Problem& problem, const SearchBudget& budget, Progress& progress) {
  std::optional<SearchResult> quick = run_once(problem, progress);
  const SearchResult found = quick ? std::move(*quick) : search(problem, budget, progress);
  Report report{.source = problem.device.launches()[0].program->source,
                .findings = found.findings,
                .schedules = found.schedules,
                .is_exhaustive = found.is_exhaustive,
                .printed = found.printed};
  if (found.failure) {
    explain(report, problem, found, *found.failure, progress);
  } else {
    report.summary = what_was_tried(found, problem.most_threads());
    if (!problem.judge) weigh(report, problem, found);
  }
  for (const Finding& warning : found.findings) {
    // A race makes the order of writes uncertain, and with it any warning.
    if (warning.verdict != Verdict::kRight || report.verdict == Verdict::kRace) continue;
    if (warning.concerns_results && !problem.judge) continue;
    report.remarks.push_back({Remark::Kind::kWarning, warning.line, warning.remark});
    if (!warning.concerns_results || report.verdict == Verdict::kWrong)
      report.notes.push_back(warning.message);
  }
  report.notes.insert(report.notes.end(), problem.notes.begin(), problem.notes.end());
  for (const std::string& note : report.notes) report.summary += " " + note;
  return report;
}

Report report_of(const KernelError& error, const SourcePtr& source) {
  const Finding finding = finding_of(error, *source);
  Report report{.verdict = error.verdict,
                .summary = finding.message,
                .source = source,
                .remarks = error.remarks,
                .findings = {finding},
                .failure = finding};
  take_over(report, finding);
  return report;
}

std::vector<Race> Report::races() const {
  std::vector<Race> all;
  for (const Finding& finding : findings) {
    if (finding.race) all.push_back(*finding.race);
  }
  return all;
}

}  // namespace pixelrace::emu
