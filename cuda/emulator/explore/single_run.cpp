#include "cuda/emulator/explore/single_run.hpp"

#include "cuda/emulator/explore/lockstep/lockstep_executor.hpp"

namespace pixelrace::emu {
namespace {

/// A search runs a problem at least four times, so past this it would take minutes. Few threads rarely get
/// there.
constexpr uint64_t kMostSearchedWork = 1'000'000'000, kThreadsWorthSampling = 1 << 14;

/// The search keeps tens of bytes for each that is written.
bool is_too_large_to_search(const Problem& problem) {
  constexpr size_t kMostSearchedBytes = 64 << 20;
  size_t bytes = 0;
  for (const Allocation& buffer : problem.device.allocations()) bytes += buffer.bytes().size();
  return problem.most_threads() > kMaxSearchedThreads || (bytes > kMostSearchedBytes && !problem.judge);
}

std::optional<SearchResult> prove(const Problem& problem, Progress& progress) {
  Device device = problem.device;
  SyncVariables flags;
  GridExecutor grid(device, flags, progress);
  grid.bound();
  grid.state.wants_determinism = true;
  grid.state.garbage = kUnwrittenByte;
  SearchResult found{.schedules = 1, .is_exhaustive = true};
  for (const Launch& launch : problem.device.launches()) {
    grid.begin(launch);
    if (grid.run_from(0) < launch.grid.count()) return std::nullopt;
    grid.add_reached(found.reached.emplace_back(launch.program->code.size()));
  }
  // A report on results warns of threads that have ended early.
  if (problem.judge && (grid.has_absent_threads || problem.judge(device))) return std::nullopt;
  found.has_stored = grid.has_stored;
  return found;
}

/// Gives nothing if a search could do better.
std::optional<SearchResult> sample(const Problem& problem, Progress& progress) {
  Device device = problem.device;
  UnwrittenValues origins;
  LockstepExecutor executor(device, origins, progress, true);
  SearchResult found{.has_moves = false, .schedules = 1, .is_deterministic = false};
  for (const Launch& launch : problem.device.launches()) {
    try {
      executor.begin(launch);
      while (executor.resume() != LockstepExecutor::Outcome::kEnded) {
        if (executor.is_asleep()) executor.report_deadlock();
      }
    } catch (const KernelError& error) {
      found.failure = finding_of(error, *launch.program->source);
    }
    found.findings = executor.take_findings();
    found.reached.push_back(executor.reached[0]);
    const bool may_have_a_cause =
        !found.failure || executor.is_fault_explained() || found.failure->verdict == Verdict::kInconclusive;
    if (may_have_a_cause && !found.findings.empty()) found.failure = found.findings[0];
    if (found.failure) break;
  }
  if (!is_too_large_to_search(problem) && executor.total_work() <= kMostSearchedWork) return std::nullopt;
  for (const Word buffer : problem.results) {
    if (!found.failure) found.failure = origins.find_in(buffer, device.allocations());
  }
  if (const std::optional<Mistake> mistake =
          problem.judge && !found.failure ? problem.judge(device) : std::nullopt)
    found.failure = {"wrong", Verdict::kWrong, mistake->text};
  found.has_stored = executor.has_stored;
  found.printed = executor.printed;
  return found;
}

}  // namespace

std::optional<SearchResult> run_once(const Problem& problem, Progress& progress) {
  try {
    if (std::optional<SearchResult> proven = prove(problem, progress)) return proven;
  } catch (const KernelError& error) {
    return SearchResult{.failure = finding_of(error, *problem.device.launches()[0].program->source),
                        .exceeded_budget = true,
                        .has_moves = false,
                        .schedules = 1};
  }
  return problem.most_threads() >= kThreadsWorthSampling || is_too_large_to_search(problem)
             ? sample(problem, progress)
             : std::nullopt;
}

}  // namespace pixelrace::emu
