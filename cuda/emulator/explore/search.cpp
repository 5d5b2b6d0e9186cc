#include "cuda/emulator/explore/search.hpp"

#include <algorithm>
#include <unordered_set>

#include "cuda/base/random.hpp"

namespace pixelrace::emu {
namespace {

using Thread = ThreadExecutor::Thread;

/// More blocks start as others end, or when those that run can get no further.
constexpr uint64_t kResidentThreads = 2048, kMovesBeforeAnotherBlock = 1 << 14;
constexpr size_t kMostHeld = 48;
/// Past these there is no hope of trying every schedule.
constexpr size_t kWidestChoice = 16, kLongestPath = 400;
constexpr uint64_t kFewestRandomRuns = 3;
/// After this many moves a thread mostly keeps its turn, or many threads would retry a compare-and-swap for
/// ages.
constexpr uint64_t kMovesBeforeSticking = 20'000;

struct Choice {
  uint32_t taken, count;
};

/// A run makes the choices of `path` first, and after them those of the seed.
struct Schedule {
  std::vector<Choice> path;
  uint64_t seed = 0;
  bool is_weak = false;
};

/// Drives an executor through one schedule.
class ScheduleRunner {
 public:
  /// With `visited`, the path grows by the first choice of each new state, until it meets a known one.
  ScheduleRunner(ProblemExecutor& executor, const RaceDetector& races, Schedule& schedule,
                 std::unordered_set<uint64_t>* visited)
      : executor_(executor), races_(races), schedule_(schedule), visited_(visited), random_(schedule.seed) {}

  std::optional<Finding> play() {
    executor_.restart();
    try {
      do play_launch();
      while (executor_.start_next_launch());
    } catch (const KernelError& error) {
      return executor_.failure_after(error);
    }
    return executor_.failure(true);
  }

  bool was_too_large() const { return was_too_large_; }

 private:
  void play_launch() {
    const uint64_t blocks = executor_.launch().grid.count();
    // Where not all blocks fit, cards start them in order, and a block may wait for an earlier one.
    first_block_ =
        schedule_.seed == 0 || blocks > executor_.launch().most_resident_blocks() ? 0 : random_.below(blocks);
    started_blocks_ = 0;
    for (uint64_t moves = 1;; ++moves) {
      settle();
      const size_t options = eager_.size() + spinning_.size() + executor_.memory().held().size();
      if (executor_.can_start_a_block() && (options == 0 || moves % kMovesBeforeAnotherBlock == 0)) {
        start_block();
      } else if (options > 0) {
        if (started_blocks_ < blocks) give_up_exploring();
        make_move(choose_move(options, moves > kMovesBeforeSticking));
      } else if (executor_.has_launch_ended()) {
        return;
      } else {
        executor_.report_deadlock();
      }
    }
  }

  void start_block() {
    for (Thread& thread :
         executor_.threads_of((first_block_ + started_blocks_++) % executor_.launch().grid.count()))
      executor_.woken.push_back(&thread);
  }

  /// Runs every thread up to an access whose timing can matter.
  void settle() {
    while (true) {
      batch_.clear();
      std::swap(batch_, executor_.woken);
      for (Thread* thread : batch_) run(*thread, {.pauses = true, .holds = schedule_.is_weak});
      if (!executor_.woken.empty()) continue;
      if (!executor_.can_start_a_block() || executor_.live_threads() >= kResidentThreads) return;
      start_block();
    }
  }

  void run(Thread& thread, const ThreadExecutor::RunMode& mode) {
    last_joined_ = nullptr;
    if (executor_.run(thread, mode) != ThreadExecutor::Halt::kPaused) return;
    last_joined_ = thread.loop.is_idle && thread.loop.polling_iterations > 0 ? &spinning_ : &eager_;
    last_joined_->push_back(&thread);
  }

  void give_up_exploring() {
    was_too_large_ = was_too_large_ || visited_ != nullptr;
    visited_ = nullptr;
  }

  /// Gives the path's next choice, or nothing once the path has ended.
  std::optional<uint32_t> follow_path(size_t count, bool is_a_new_state) {
    if (count == 1) return 0;
    std::vector<Choice>& path = schedule_.path;
    if (depth_ == path.size() && visited_ != nullptr) {
      if (count > kWidestChoice || depth_ == kLongestPath) give_up_exploring();
      if (visited_ != nullptr && is_a_new_state &&
          !visited_->insert(mixed(executor_.hash(), races_.hash())).second)
        visited_ = nullptr;
      if (visited_ != nullptr) path.push_back({0, static_cast<uint32_t>(count)});
    }
    return depth_ < path.size() ? std::optional(path[depth_++].taken) : std::nullopt;
  }

  /// Threads that spin come last, or a thousand of them would crowd out the one that holds their lock.
  size_t choose_move(size_t options, bool prefers_last_thread) {
    if (const std::optional<uint32_t> taken = follow_path(options, true)) return *taken;
    const size_t threads = eager_.size() + spinning_.size(), held = options - threads;
    const uint32_t landing_odds = 2U << schedule_.seed / 2 % 3 * 2,
                   staying_odds = 1U << schedule_.seed / 6 % 4;
    if (held > kMostHeld) return threads;
    if (held > 0 && (threads == 0 || random_.below(landing_odds) == 0)) return threads + random_.below(held);
    if (prefers_last_thread && last_joined_ != nullptr && random_.below(4) > 0)
      return (last_joined_ == &eager_ ? eager_.size() : threads) - 1;
    if (eager_.empty() || (!spinning_.empty() && random_.below(8) == 0))
      return eager_.size() + random_.below(spinning_.size());
    return random_.below(staying_odds) > 0 ? eager_.size() - 1 : random_.below(eager_.size());
  }

  void make_move(size_t index) {
    const size_t threads = eager_.size() + spinning_.size();
    if (index >= threads) {
      const Write& write = executor_.memory().held()[index - threads];
      if (executor_.log != nullptr)
        executor_.log->push_back({write.epoch.thread, Move::Kind::kLand, write.number});
      return executor_.memory().land_held(index - threads);
    }
    std::vector<Thread*>& list = index < eager_.size() ? eager_ : spinning_;
    std::swap(list[index < eager_.size() ? index : index - eager_.size()], list.back());
    Thread& thread = *list.back();
    list.pop_back();
    const size_t choices = schedule_.is_weak ? executor_.max_staleness(thread) + 1 : 1;
    const std::optional<uint32_t> taken = follow_path(choices, false);
    const uint32_t staleness = taken ? *taken : random_.below(2) * random_.below(choices);
    run(thread, {.pauses = true,
                 .is_granted = true,
                 .holds = schedule_.is_weak,
                 .staleness = static_cast<uint8_t>(staleness)});
  }

  ProblemExecutor& executor_;
  const RaceDetector& races_;
  Schedule& schedule_;
  std::unordered_set<uint64_t>* visited_;
  Random random_;
  size_t depth_ = 0;
  bool was_too_large_ = false;
  uint64_t first_block_ = 0, started_blocks_ = 0;
  std::vector<Thread*> eager_, spinning_, batch_;
  /// If the thread that ran last has paused, it is at the end of this list.
  std::vector<Thread*>* last_joined_ = nullptr;
};

class Search {
 public:
  Search(const Problem& problem, Progress& progress)
      : problem_(problem), executor_(problem, &checks_, &conflicts_, progress) {
    races_.conflicts = &conflicts_;
  }

  SearchResult run(const SearchBudget& budget) {
    // Memory that is not weak comes first, since its failures are the easier ones to understand.
    budget_ = budget.for_all_schedules;
    found_.is_exhaustive = try_all(false) && (!could_be_weaker_ || try_all(true));
    budget_ = budget.for_random_ones;
    for (uint64_t seed = 1; !found_.is_exhaustive && !found_.failure; ++seed) {
      if (seed > kFewestRandomRuns && (budget_ == 0 || seed > budget.most_random_ones)) break;
      Schedule schedule{.seed = seed, .is_weak = seed % 2 == 0};
      play(schedule, nullptr);
      conflicts_.learn();
    }
    found_.has_stored = executor_.has_stored;
    found_.reached = std::move(executor_.reached);
    return std::move(found_);
  }

 private:
  /// Searches depth first, with each run from the start. Returns whether all were tried, and none failed.
  bool try_all(bool is_weak) {
    Schedule schedule{.is_weak = is_weak};
    std::unordered_set<uint64_t> visited;
    std::vector<Choice>& path = schedule.path;
    while (true) {
      const bool is_within_reach = play(schedule, &visited);
      const bool has_new_conflicts = conflicts_.learn();
      if (found_.failure || !is_within_reach) return false;
      if (has_new_conflicts) {
        path.clear();
        visited.clear();
        continue;
      }
      found_.is_deterministic = found_.is_deterministic && path.empty();
      while (!path.empty() && ++path.back().taken == path.back().count) path.pop_back();
      if (path.empty()) return true;
      if (budget_ == 0) return false;
    }
  }

  /// Returns whether a search of all schedules can go on from it.
  bool play(Schedule& schedule, std::unordered_set<uint64_t>* visited) {
    ScheduleRunner run(executor_, races_, schedule, visited);
    found_.failure = run.play();
    budget_ -= std::min(budget_, executor_.work);
    could_be_weaker_ = could_be_weaker_ || executor_.could_be_weaker;
    executor_.for_each_check([&](const Check& check) {
      for (const Finding& finding : check.findings) add_finding(found_.findings, finding);
    });
    if (found_.schedules++ == 0) found_.printed = executor_.printed;
    if (found_.failure) record(schedule);
    return !run.was_too_large() && executor_.is_complete() && races_.is_complete();
  }

  void record(Schedule& schedule) {
    const Verdict verdict = found_.failure.value().verdict;
    found_.exceeded_budget = verdict == Verdict::kInconclusive ||
                             (verdict == Verdict::kHang && executor_.work > ThreadExecutor::kWorkOfAThread);
    if (found_.exceeded_budget) return;
    std::vector<bool> is_conflicting(problem_.most_threads());
    executor_.log = &found_.moves;
    executor_.conflicting_threads = &is_conflicting;
    ScheduleRunner(executor_, races_, schedule, nullptr).play();
    executor_.log = nullptr;
    executor_.conflicting_threads = nullptr;
    for (uint32_t thread = 0; thread < is_conflicting.size(); ++thread) {
      if (is_conflicting[thread]) found_.conflicting_threads.push_back(thread);
    }
  }

  const Problem& problem_;
  ConflictSet conflicts_;
  Checks checks_;
  RaceDetector& races_ = std::get<RaceDetector>(checks_);
  ProblemExecutor executor_;
  SearchResult found_;
  uint64_t budget_ = 0;
  bool could_be_weaker_ = false;
};

}  // namespace

SearchResult search(const Problem& problem, const SearchBudget& budget, Progress& progress) {
  return Search(problem, progress).run(budget);
}

}  // namespace pixelrace::emu
