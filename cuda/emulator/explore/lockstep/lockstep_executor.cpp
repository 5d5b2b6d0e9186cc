#include "cuda/emulator/explore/lockstep/lockstep_executor.hpp"

#include <fmt/format.h>

#include "cuda/emulator/ptx/passes/draft.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kMostPrintedByALaunch = size_t{256} << 20;
/// A warp gives way after this many steps, and then each of its lanes takes one, wherever it is.
constexpr int kStepsOfATurn = 1024;
/// If threads only poll for so many turns, another block starts; or, with none left, the host goes on.
constexpr int kPollsBeforeAnotherBlock = 4, kPollsBeforeWaiting = 256;

bool is_ready(const ThreadExecutor::Thread& thread) {
  return thread.state == ThreadExecutor::Thread::State::kReady;
}

}  // namespace

LockstepExecutor::LockstepExecutor(Device& device, UnwrittenValues& origins, Progress& progress,
                                   bool is_bounded)
    // Cards mostly leave zeros, and with those a loop on an unwritten bound ends.
    : ThreadExecutor(device, origins,
                     {{UINT8_MAX, false},
                      0,
                      is_bounded ? kMaxPrintedBytes : kMostPrintedByALaunch,
                      is_bounded ? kWorkOfAThread : UINT64_MAX},
                     &own_checks_, nullptr, progress),
      grid_(device, sync_variables_, progress) {
  budget_ = is_bounded ? kWorkToGiveBack : UINT64_MAX / 2;
  if (is_bounded) grid_.bound();
  host_ = &device.host_mappings;
}

void LockstepExecutor::begin(const Launch& launch, AccessTrace* trace) {
  if (launch.grid.count() > UINT32_MAX || launch.threads() > UINT32_MAX)
    refuse(0, "the launch is past the limit of 2^32 threads");
  reached.assign(1, std::vector<uint8_t>(launch.program->code.size()));
  runnable_.clear();
  detours_.clear();

  stored_origins_.clear();
  started_blocks_ = 0;
  explained_before_ = explained_blocks;
  begin_launch(launch, 0);
  grid_.begin(launch);
  grid_.state.trace = std::get<RaceDetector>(own_checks_).trace = trace;
}

void LockstepExecutor::start_block() {
  threads_of(started_blocks_);
  runnable_.insert(static_cast<uint32_t>(started_blocks_++));
  ++explained_blocks;
  grid_.state.table.keeps_records = started_blocks_ < launch().grid.count();
}

LockstepExecutor::Outcome LockstepExecutor::resume() {
  const uint64_t earlier_changes = changes_, earlier_threads = live_threads_;
  // Meanwhile the program may have allocated memory, and anything may have been written.
  for (auto& [index, block] : blocks_) {
    for (Thread& thread : block->threads) {
      thread.memory.global = device_.allocations();
      thread.loop.is_idle = false;
      thread.watch.loop = 0;
      if (thread.state == Thread::State::kAsleep) thread.state = Thread::State::kReady;
    }
    block->idle_barriers = {};
    runnable_.insert(static_cast<uint32_t>(index));
  }
  sleepers_.clear();
  is_asleep_ = false;
  for (int polls = 0; !has_launch_ended();) {
    if (blocks_.empty()) {
      run_proven_blocks();
      if (has_launch_ended()) break;
      runnable_.clear();
    }
    if (can_start_a_block() && (runnable_.empty() || polls >= kPollsBeforeAnotherBlock)) {
      // Doubling keeps the time linear where every block waits for the last.
      for (size_t more = blocks_.size() / 2 + 1; more > 0 && can_start_a_block(); --more) start_block();
      polls = 0;
    } else if (runnable_.empty()) {
      if (std::ranges::none_of(sleepers_, [](const Thread* sleeper) { return sleeper->loop.awaits_a_flag; }))
        report_deadlock();
      is_asleep_ = true;
      return changes_ == earlier_changes && live_threads_ == earlier_threads ? Outcome::kIsStuck
                                                                             : Outcome::kWaits;
    } else if (polls >= kPollsBeforeWaiting) {
      return Outcome::kWaits;
    }
    const uint64_t threads_before = live_threads_, blocks_before = blocks_left_;
    has_polled_ = false;
    for (const uint32_t index : std::exchange(runnable_, {})) {
      if (const auto found = blocks_.find(index); found != blocks_.end() && run_block(*found->second))
        runnable_.insert(index);
      for (const Thread* thread : woken) {
        if (is_ready(*thread)) runnable_.insert(thread->clocks.now.block);
      }
      woken.clear();
    }
    polls = has_polled_ && live_threads_ == threads_before ? polls + 1 : 0;
    progress_.advance_part(blocks_before - blocks_left_);
  }
  return Outcome::kEnded;
}

bool LockstepExecutor::run_block(Block& block) {
  bool can_move = false;
  for (size_t first = 0; first < block.threads.size(); first += kLanes) {
    const size_t count = std::min<size_t>(block.threads.size() - first, kLanes);
    can_move = run_warp(std::span(block.threads).subspan(first, count)) || can_move;
  }
  return can_move;
}

bool LockstepExecutor::run_warp(std::span<Thread> lanes) {
  LaneMask paused = 0;
  for (int step = 1; step <= kStepsOfATurn; ++step) {
    // The lanes that are furthest behind go first, so that a warp joins again after a branch.
    uint32_t lowest = UINT32_MAX;
    bool polls = false, may_spin = false;
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      Thread& thread = lanes[lane];
      if (is_ready(thread) && (paused >> lane & 1) == 0 && run_lane(thread, false)) paused |= 1U << lane;
      if (!is_ready(thread)) continue;
      lowest = std::min(lowest, thread.pc);
      polls = polls || thread.loop.awaits_a_flag;
      // cuda::atomic passes its results through local memory, where no loop is seen to depend on them.
      may_spin = may_spin || thread.loop.polling_iterations >= kLanes;
    }
    if (lowest == UINT32_MAX && std::ranges::none_of(lanes, is_ready)) return false;
    const bool gives_way = step == kStepsOfATurn || ((polls || may_spin) && step >= kLanes);
    for_each_lane(paused, [&](int lane) {
      if (lanes[lane].pc != lowest && !gives_way) return;
      if (!run_lane(lanes[lane], true)) paused &= ~(1U << lane);
    });
    if (failure_) throw KernelError(*failure_);
    if (!gives_way) continue;
    has_polled_ = has_polled_ || polls;
    for (Thread& thread : lanes) thread.loop.awaits_a_flag = thread.loop.awaits_a_flag && !is_ready(thread);
    break;
  }
  return true;
}

bool LockstepExecutor::run_lane(Thread& lane, bool is_granted) try {
  return run(lane, {.pauses = true, .is_granted = is_granted}) == Halt::kPaused;
} catch (const KernelError& error) {
  const Instruction& in = next_of(lane);
  is_fault_explained_ = in.is_access() && unwritten(lane, in.a).bits != 0 && uses_.contains(&in);
  if (error.cause != Cause::kAssertion) throw;
  // The other lanes that are here get their say too.
  const auto text = [&](Slot slot) { return lane.memory.text_at(value(lane, slot)).value_or(""); };
  const auto place = [](const Dimensions& sides, uint64_t index) {
    return fmt::format("[{},{},{}]", sides.coordinate(index, 0), sides.coordinate(index, 1),
                       sides.coordinate(index, 2));
  };
  failed_assertions += fmt::format("{}:{}: {}: block: {}, thread: {} Assertion `{}` failed.\n", text(in.b),
                                   static_cast<uint32_t>(value(lane, in.c)), text(in.members),
                                   place(launch().grid, lane.clocks.now.block),
                                   place(launch().block, lane.id() % launch().block_threads()), text(in.a));
  if (!failure_) failure_ = error;
  return false;
}

bool LockstepExecutor::use(Thread& thread, UnwrittenValues::Use how, Unwritten used) {
  const Instruction& in = next_of(thread);
  // CUB works on whole tiles, and drops what comes of their unused ends.
  if (in.line == 0 && origins_.is_a_librarys_own(used.origin)) return true;
  if (!uses_.contains(&in) && !origins_.is_excused(used.origin))
    uses_[&in] = {
        origins_.finding_for(how, {&launch(), &in, thread.id()}, used.origin, device_.allocations()),
        used.origin};
  return true;
}

void LockstepExecutor::mismatch(const KernelError& error) {
  if (mismatch_) return;
  mismatch_ = finding_of(error, *launch().program->source);
  mismatch_->kind = "sync";
  mismatch_->message = sentence(mismatch_->message.substr(0, mismatch_->message.rfind(kEndOfADeadlock)));
}

/// A thread may return before a barrier. But one that only steps round it, and goes on, breaks CUDA's rule.
void LockstepExecutor::miss_barrier(const Thread& absent, const Thread& waiter) {
  const Instruction& barrier = next_of(waiter);
  if (mismatch_ || absent.clocks.now.phase != waiter.clocks.now.phase) return;
  const auto* detour = std::ranges::find_if(absent.detours, [&](const Instruction* branch) {
    return branch != nullptr && std::ranges::count(waiter.detours, branch) == 0 &&
           detours_.emplace(branch, &barrier).second && rejoins_after(*launch().program, *branch, barrier);
  });
  if (detour == absent.detours.end()) return;
  const Source& source = *launch().program->source;
  mismatch_ = {
      .kind = "sync",
      .verdict = Verdict::kFault,
      .message = sentence(fmt::format("{} waits at the barrier on {}, but {} branches around it and goes on",
                                      launch().name_of_thread(waiter.id()), source.name_of(barrier.line),
                                      launch().name_of_thread(absent.id()))),
      .hint =
          "All threads of a block must reach the very same __syncthreads(), so move it out of the branch.",
      .places = {{(*detour)->line, fmt::format("thread {} takes the other way here", absent.id())},
                 {barrier.line, fmt::format("thread {} waits here", waiter.id())}}};
}

std::vector<Finding> LockstepExecutor::take_findings() {
  std::vector<Finding> found;
  if (mismatch_) found.push_back(*std::exchange(mismatch_, std::nullopt));
  for_each_check([&](Check& check) {
    for (Finding& finding : std::exchange(check.findings, {})) {
      if (finding.race) origins_.excuse(launch(), finding.variable);
      if (finding.verdict != Verdict::kRight) found.push_back(std::move(finding));
    }
    check.on_launch(0);  // which frees what it holds
  });
  recalled_.clear();
  for (auto& [instruction, entry] : std::exchange(uses_, {})) {
    auto& [finding, origin] = entry;
    if (origins_.is_from_a_shuffle(origin)) finding.kind = "sync";
    if (!origins_.is_excused(origin)) found.push_back(std::move(finding));
  }
  return found;
}

}  // namespace pixelrace::emu
