#include "cuda/emulator/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/emulator/explore/witness.hpp"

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

/// The first steps of a run that never ends are enough to show its loop.
Witness opening_of(const Finding& failure) {
  constexpr uint32_t kSteps = 12;
  return {failure.threads, {{failure.threads.at(0), Move::Kind::kStep, kSteps}}};
}

void explain(Report& report, const Problem& problem, const SearchResult& found, Finding failure,
             Progress& progress) {
  // A judge sees only the end, so where it cannot name two threads, the race names them.
  const bool lacks_threads = failure.verdict == Verdict::kWrong && failure.threads.size() < 2;
  const auto race = std::ranges::find(found.findings, Verdict::kRace, &Finding::verdict);
  const Finding* cause = lacks_threads && race != found.findings.end() ? &*race : nullptr;
  if (cause != nullptr)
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
      found.exceeded_budget && !failure.threads.empty() ? opening_of(failure)
      : found.exceeded_budget || failure.verdict == Verdict::kError
          ? std::nullopt
          : shrink(problem, failure, {found.conflicting_threads, found.moves}, is_the_same, progress);
  if (witness) {
    Stepper stepper(problem, witness->threads, progress);
    if (failure.race) stepper.stop_at(failure);
    for (const Move& move : witness->moves) stepper.apply(move);
    const Trace& trace = report.witness.emplace(trace_of(stepper));
    if (trace.failure && trace.failure->verdict == failure.verdict) failure = *trace.failure;
    report.account = trace.account();
  }
  report.verdict = failure.verdict;
  add_finding(report.findings, failure);
  report.summary = cause != nullptr ? fmt::format("{} {}", failure.text(), cause->message) : failure.text();
  if (failure.line > 0 && !failure.race)
    report.remarks.push_back({Remark::Kind::kError, failure.line, failure.text()});
}

}  // namespace

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

Report check(const Problem& problem, const SearchBudget& budget, Progress& progress) {
  const SearchResult found = search(problem, budget, progress);
  Report report{.findings = found.findings,
                .schedules = found.schedules,
                .is_exhaustive = found.is_exhaustive,
                .printed = found.printed};
  if (found.failure) {
    explain(report, problem, found, *found.failure, progress);
  } else {
    report.summary = what_was_tried(found, problem.most_threads());
  }
  for (const Finding& warning : found.findings) {
    // A race makes the order of writes uncertain, and with it any warning.
    if (warning.verdict != Verdict::kRight || report.verdict == Verdict::kRace) continue;
    if (warning.concerns_results && !problem.judge) continue;
    report.remarks.push_back({Remark::Kind::kWarning, warning.line, warning.remark});
    if (!warning.concerns_results || report.verdict == Verdict::kWrong)
      report.summary += " " + warning.message;
  }
  for (const std::string& note : problem.notes) report.summary += " " + note;
  return report;
}

Report report_of(const KernelError& error) {
  const Finding finding = finding_of(error);
  return {
      .verdict = error.verdict, .summary = finding.message, .remarks = error.remarks, .findings = {finding}};
}

std::vector<Race> Report::races() const {
  std::vector<Race> all;
  for (const Finding& finding : findings) {
    if (finding.race) all.push_back(*finding.race);
  }
  return all;
}

std::vector<std::string> Report::paragraphs() const {
  std::vector<std::string> all{summary};
  if (!account.empty()) all.push_back(account);
  // The summary has the first error and its hint.
  for (size_t i = 0; i < remarks.size(); ++i) {
    if (remarks[i].kind == Remark::Kind::kWarning ? verdict != Verdict::kError
                                                  : i > 0 && remarks[i].line != remarks[0].line)
      all.push_back(fmt::format("Line {}: {}", remarks[i].line, remarks[i].text));
  }
  if (cost) {
    std::string costs;
    for (const CostFacts& facts : kCostFacts)
      costs += fmt::format("{}{} {}", costs.empty() ? "" : ", ", facts.label,
                           fmt::group_digits((*cost).*facts.count));
    all.push_back(fmt::format("Cost: {}.", costs));
  }
  if (!printed.empty()) all.push_back("It printed:\n" + printed);
  return all;
}

}  // namespace pixelrace::emu
