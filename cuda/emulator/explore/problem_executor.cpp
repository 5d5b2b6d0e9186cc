#include "cuda/emulator/explore/problem_executor.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {

ProblemExecutor::ProblemExecutor(const Problem& problem, Checks* checks, const ConflictSet* conflicts,
                                 Progress& progress)
    : ThreadExecutor(copy_, own_origins_, {{0, true}, kUnwrittenByte, kMaxPrintedBytes, kWorkOfAThread},
                     checks, conflicts, progress),
      problem_(problem) {
  for (const Launch& each : problem.device.launches()) {
    if (problem.blocks.empty() &&
        (each.grid.count() > kMaxSearchedThreads || each.threads() > kMaxSearchedThreads))
      refuse(0, fmt::format("the launch is past the limit of {} threads that can be stepped through",
                            kMaxSearchedThreads));
    reached.emplace_back(each.program->code.size());
  }
  restart();
}

void ProblemExecutor::restart() {
  work = 0;
  device_ = problem_.device;
  for_each_check([](Check& check) { check.findings.clear(); });
  printed.clear();
  blamed_threads.clear();
  could_be_weaker = false;
  is_complete_ = true;
  memory_.reset();
  origins_.clear();
  unwritten_use_.reset();
  budget_ = kWorkOfARun + kWorkForEachThread * problem_.most_threads();
  share_ = kWorkToGiveBack / problem_.most_threads();
  given_back_ = 0;
  begin(0);
}

void ProblemExecutor::begin(size_t index) {
  for (const Allocation& allocation : device_.allocations())
    work += allocation.bytes().size() / kBytesForOneWork;
  begin_launch(problem_.device.launches()[index], index);
  if (problem_.blocks.empty()) return;
  host_ = &device_.host_mappings;
  blocks_left_ = problem_.blocks.size();
  has_block_started_.flip();
  for (const uint64_t block : problem_.blocks) has_block_started_[block] = false;
}

bool ProblemExecutor::start_next_launch() {
  memory_.land_all([](const Write& /*write*/) { return true; });
  if (launch_ + 1 == device_.launches().size()) return false;
  begin(launch_ + 1);
  return true;
}

bool ProblemExecutor::use(Thread& thread, UnwrittenValues::Use how, Unwritten used) {
  // Such a value may be a loop's bound.
  constexpr uint32_t kMostBranches = 1000;
  // An optimiser may move a branch ahead of the test that guards it.
  if (!launch().program->is_as_written) return true;
  const Instruction& in = next_of(thread);
  if (how == UnwrittenValues::Use::kPrint) printed.resize(start_of_print_);
  if (!unwritten_use_)
    unwritten_use_ =
        origins_.finding_for(how, {&launch(), &in, thread.id()}, used.origin, device_.allocations());
  if (!origins_.is_from_common_memory(used.origin) || how == UnwrittenValues::Use::kMask)
    throw KernelError(Verdict::kFault, in.line, unwritten_use_->message);
  if (how == UnwrittenValues::Use::kPrint ||
      (how == UnwrittenValues::Use::kBranch && ++thread.unwritten_branches < kMostBranches))
    return true;
  end_step(thread);
  retire(thread);
  return false;
}

std::optional<Finding> ProblemExecutor::failure(bool at_the_end) {
  std::optional<Finding> first, unwritten_one = unwritten_use_;
  // Optimised code has no types that tell padding from values.
  for (const Word buffer : problem_.results) {
    if (at_the_end && !unwritten_one && launch().program->is_as_written)
      unwritten_one = origins_.find_in(buffer, device_.allocations());
  }
  bool is_raced = false;
  for_each_check([&](const Check& check) {
    for (const Finding& finding : check.findings) {
      is_raced = is_raced || (finding.race && unwritten_one && finding.variable == unwritten_one->variable);
      // Where results are judged, a race that does no harm passes.
      if (finding.verdict == Verdict::kRight || (finding.race && problem_.judge)) continue;
      if (!first ||
          (first->race && first->race->values_agree && !(finding.race && finding.race->values_agree)))
        first = finding;
    }
  });
  // A read that comes too early is better told as the race that it is, or as the wrong result of that.
  if (first || (unwritten_one && !is_raced)) return first ? first : unwritten_one;
  const std::optional<Mistake> mistake =
      at_the_end && problem_.judge ? problem_.judge(device_) : std::nullopt;
  return mistake ? Finding{"wrong", Verdict::kWrong, mistake->text, "", 0, mistake->threads} : unwritten_one;
}

Finding ProblemExecutor::failure_after(const KernelError& error) {
  const bool may_have_a_cause = unwritten_use_ || error.verdict == Verdict::kInconclusive;
  const std::optional<Finding> cause = may_have_a_cause ? failure(false) : std::nullopt;
  return cause ? *cause : finding_of(error, *launch().program->source, blamed_threads);
}

}  // namespace pixelrace::emu
