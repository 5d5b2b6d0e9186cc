#include "render/tasks/checking.hpp"

#include <fmt/ranges.h>

#include "cuda/emulator/warps/warp_executor.hpp"

namespace pixelrace {

emu::Compiled Task::compile(const KernelRequest& request, emu::Build build, const Progress& progress) const
    try {
  return emu::compile({request.source(), declarations(), build,
                       takes_a_launch() ? std::optional(request.entry) : std::nullopt},
                      progress);
} catch (const emu::KernelError& error) {
  std::vector<emu::Remark> remarks;
  for (const emu::Remark& remark : error.remarks) {
    remarks.push_back(remark);
    if (remark.text == "identifier \"Frame\" is undefined")
      remarks.push_back(
          {emu::Remark::Kind::kHint, remark.line, "Frame belongs to the zbuffer task: choose that task"});
  }
  throw emu::KernelError(error.verdict, remarks);
}

Checked check_kernel(const KernelRequest& request, const ReadArray& read_array, Progress& progress) {
  progress.begin("Checking", 1);
  const Task& task = *request.task;
  emu::SourcePtr source = emu::source_from("");
  try {
    source = request.source();
    const emu::Compiled compiled = task.compile(request, emu::Build::kAsWritten, progress);
    Checked checked = task.check({request, compiled.module, read_array, progress});
    emu::Report& report = checked.report;
    report.source = source;
    report.remarks.insert(report.remarks.end(), compiled.warnings.begin(), compiled.warnings.end());
    if (report.witness) {
      checked.witness = with_witness(checked.witness.value_or(Stepping()), report.witness->witness);
      checked.witness->build = checked.build;
    } else {
      checked.witness.reset();
    }
    if (report.verdict == emu::Verdict::kRight && !task.takes_a_launch())
      report.cost = cost_of(task, task.compile(request, emu::Build::kOptimised, progress).module, progress);
    return checked;
  } catch (const emu::KernelError& error) {
    return {emu::report_of(error, source)};
  }
}

std::optional<emu::Cost> cost_of(const Task& task, const emu::ModulePtr& module, Progress& progress) {
  std::optional<TaskProblem> problem = task.workload(Task::Workload::kCounted, module, progress);
  if (!problem) return std::nullopt;
  emu::CostCounter counter;
  emu::WarpExecutor executor;
  executor.observer = &counter;
  try {
    executor.synchronize(problem->device, 1, progress);
  } catch (const emu::KernelError& error) {
    std::vector<emu::Remark> remarks = error.remarks;
    remarks[0].text.append(". The input was ").append(problem->input);
    throw emu::KernelError(error.verdict, remarks);
  }
  if (const std::optional<emu::Mistake> mistake = problem->judge(problem->device))
    throw emu::KernelError(emu::Verdict::kWrong, 0,
                           fmt::format("{} The input was {}", mistake->text, problem->input));
  return counter.total();
}

Stepping with_witness(Stepping input, const emu::Witness& witness) {
  input.threads = fmt::format("{}", fmt::join(witness.threads, ","));
  input.moves = to_text(witness.moves);
  return input;
}

std::string Trials::Tally::text() const {
  return fmt::format("{} of {} with up to {}", emu::counted(schedules, "schedule"),
                     emu::counted(inputs, "input"), emu::counted(threads, "thread"));
}

std::optional<emu::Report> Trials::run(const TaskProblem& problem, const emu::SearchBudget& budget,
                                       Progress& progress) {
  emu::Report report = emu::check(problem, budget, progress);
  Tally& tally = report.is_exhaustive ? covered_ : sampled_;
  tally = {tally.schedules + report.schedules, tally.inputs + 1,
           greater(tally.threads, problem.busy_threads)};
  for (const emu::Finding& finding : report.findings) add_finding(whole_.findings, finding);
  whole_.schedules += report.schedules;
  if (report.verdict != emu::Verdict::kRight) {
    report.findings = whole_.findings;
    report.schedules = whole_.schedules;
    return report;
  }
  if (whole_.printed.empty()) whole_.printed = report.printed;
  if (whole_.remarks.empty()) whole_.remarks = report.remarks;
  whole_.notes = problem.notes;
  progress.advance(1);
  return std::nullopt;
}

emu::Report Trials::passed(std::string_view what) const {
  emu::Report report = whole_;
  report.is_exhaustive = sampled_.inputs == 0;
  std::string& text = report.summary = fmt::format("Every {} was right.", what);
  if (covered_.inputs > 0)
    text += fmt::format(" {} were tried, which is all that can differ for those inputs.", covered_.text());
  if (sampled_.inputs > 0)
    text += fmt::format(" {}{} were tried as a sample, which is not all of them and so is no proof.",
                        covered_.inputs > 0 ? "Another " : "", sampled_.text());
  for (const emu::Race& race : report.races())
    text += fmt::format(" Lines {} and {} race, but that did no harm.", emu::line_in_file(race.first.line),
                        emu::line_in_file(race.second.line));
  for (const std::string& note : report.notes) text += " " + note;
  return report;
}

}  // namespace pixelrace
