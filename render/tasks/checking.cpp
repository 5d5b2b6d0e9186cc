#include "render/tasks/checking.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {

std::string Trials::Tally::text() const {
  return fmt::format("{} of {} with up to {}", counted(schedules, "schedule"), counted(inputs, "input"),
                     counted(threads, "thread"));
}

std::optional<Report> Trials::run(const Problem& problem, uint64_t threads, const SearchBudget& budget,
                                  Progress& progress) {
  Report report = check(problem, budget, progress);
  Tally& tally = report.is_exhaustive ? covered_ : sampled_;
  tally = {tally.schedules + report.schedules, tally.inputs + 1, greater(tally.threads, threads)};
  merge_races(whole_.races, report.races);
  whole_.schedules += report.schedules;
  if (report.verdict != Verdict::kRight) {
    report.races = whole_.races;
    report.schedules = whole_.schedules;
    return report;
  }
  if (whole_.printed.empty()) whole_.printed = report.printed;
  if (whole_.remarks.empty()) whole_.remarks = report.remarks;
  notes_ = problem.notes;
  progress.advance(1);
  return std::nullopt;
}

Report Trials::passed(std::string_view what) const {
  Report report = whole_;
  report.is_exhaustive = sampled_.inputs == 0;
  std::string& text = report.summary = fmt::format("Every {} was right.", what);
  if (covered_.inputs > 0)
    text += fmt::format(" {} were tried, which is all that can differ for those inputs.", covered_.text());
  if (sampled_.inputs > 0)
    text += fmt::format(" {}{} were tried as a sample, which is not all of them and so is no proof.",
                        covered_.inputs > 0 ? "Another " : "", sampled_.text());
  for (const Race& race : report.races)
    text += fmt::format(" Lines {} and {} race, but that did no harm.", race.first.line, race.second.line);
  for (const std::string& doubt : notes_) text += " " + doubt;
  return report;
}

}  // namespace pixelrace::emu
