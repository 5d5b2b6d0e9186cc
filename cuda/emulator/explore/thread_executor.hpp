// Runs a problem one thread at a time, in whatever order it is told. The search and the stepper both drive
// it.
#pragma once

#include <algorithm>

#include "cuda/base/progress.hpp"
#include "cuda/emulator/device/primitives.hpp"
#include "cuda/emulator/explore/moves.hpp"
#include "cuda/emulator/explore/problem.hpp"
#include "cuda/emulator/explore/weak_memory.hpp"

namespace pixelrace::emu {

struct Race {
  struct Side {
    uint32_t thread;
    int line;
    Op op;
    Order order;
  };
  Side first, second;
  Space space;
  std::string place;
  /// One of them is an atomic that reaches its own block alone, and the other is in another block.
  bool is_out_of_scope;

  std::pair<int, int> lines() const { return std::minmax(first.line, second.line); }
  bool is_like(const Race& other) const { return lines() == other.lines() && space == other.space; }
  bool is_among(std::span<const uint32_t> sorted_threads) const {
    return std::ranges::binary_search(sorted_threads, first.thread) &&
           std::ranges::binary_search(sorted_threads, second.thread);
  }
};

/// Something that a shown thread did.
struct Event {
  enum class Kind : uint8_t {
    kRead,
    kStaleRead,
    kWrite,
    kHeldWrite,
    kLanding,
    kAtomic,
    kFence,
    kBarrier,
    kWarpSync
  };
  Kind kind;
  uint32_t thread;
  size_t launch;
  int line;
  /// The rest is of an access.
  Word address = 0;
  Type type;
  /// With and without its component.
  std::string place, element_name;
  Element element;
  Word value = 0;
  /// What an atomic found.
  Word before = 0;
  bool is_input = false;
};

/// A barrier or a warp primitive went on without a thread, since that had ended.
struct Absence {
  uint32_t thread;
  int line;
  bool is_from_barrier;
};

class ThreadExecutor final : WeakMemory::Observer {
 public:
  /// A run hangs past this much work, which is about one for each instruction; or if one thread does.
  static constexpr uint64_t kWorkOfARun = 150'000'000, kWorkForEachThread = 300, kWorkOfAThread = 30'000'000;
  /// A thread that ends gives its work back, up to its share of this, so that a long launch is no hang.
  static constexpr uint64_t kWorkToGiveBack = 2'000'000'000;

  struct Block;
  struct Thread {
    /// A thread that is asleep goes round a loop that changes nothing, until memory that it reads does.
    enum class State : uint8_t { kReady, kAtBarrier, kAtWarpPrimitive, kAsleep, kDone };

    uint32_t id() const { return clocks.now.thread; }

    State state = State::kReady;
    uint32_t pc = 0;
    Block* block = nullptr;
    Word* registers = nullptr;
    AddressSpace memory;
    ThreadClocks clocks;
    uint32_t writes = 0;
    uint64_t work = 0;
    /// Its events are recorded.
    bool is_shown = false;

    /// The step that is under way.
    struct {
      bool has_begun, has_read, has_touched, is_granted;
      int line;
      Move move;
    } step{};

    struct {
      /// It has changed nothing since `since`, and has read only the places that hash to `watched`.
      bool is_idle, polls;
      uint64_t since, watched;
      uint32_t idle_iterations, polling_iterations, pc;
      std::vector<Word> registers;
    } loop{};
  };

  struct Block {
    std::vector<Thread> threads;
    std::vector<Word> registers;
    std::vector<uint8_t> local, shared;
    std::vector<RaceDetector::Head> heads;
    uint32_t alive = 0, at_barrier = 0;
    std::array<LaneMask, kLanes> alive_lanes{}, waiting_lanes{};
  };

  /// How far a thread is to run.
  struct RunMode {
    bool takes_one_step = false;
    /// It stops before each access whose timing can matter, but for the first if that `is_granted`.
    bool pauses = false, is_granted = false;
    /// Its stores stay on their way. With `pauses`, only the contested ones.
    bool holds = false;
    uint8_t staleness = 0;
  };
  enum class Halt : uint8_t { kPaused, kWaiting, kDone };

  /// Without `conflicts` every read may be stale, and nothing is learned.
  ThreadExecutor(const Problem& problem, ConflictSet* conflicts, Progress& progress);
  void restart();

  const Launch& launch() const { return problem_.launches[launch_]; }
  size_t launch_index() const { return launch_; }
  /// Every thread of the launch has ended, though stores may still be on their way.
  bool has_launch_ended() const { return blocks_left_ == 0; }
  /// Lands every store. Returns false if that was the last launch.
  bool start_next_launch();

  /// Starts it if need be. Empty once it has ended.
  std::span<Thread> threads_of(uint64_t block);
  /// Null once its block has ended.
  Thread* thread(uint32_t id);
  uint64_t live_threads() const { return live_threads_; }

  /// Throws KernelError if it faults or hangs.
  Halt run(Thread& thread, RunMode mode);
  /// The values that Manner::lag can take for its next instruction, less one.
  int max_staleness(const Thread& thread) const;
  int next_line(const Thread& thread) const { return next_visible_instruction(thread).line; }
  bool stores_next(const Thread& thread) const;
  /// Those that others have let go on. The driver empties it.
  std::vector<Thread*> woken;
  /// Call it when no thread can move and no store is held.
  [[noreturn]] void report_deadlock();

  WeakMemory& memory() { return memory_; }
  std::span<const Region> regions() const { return global_.regions(); }
  std::span<const Region> arrays() const { return regions().subspan(problem_.module->variables.size()); }
  /// Equal for two states with the same future.
  uint64_t hash();
  bool is_complete() const { return is_complete_ && detector_.is_complete(); }

  /// One of each pair of lines. Those among the `favoured` threads, which are sorted, come first.
  std::vector<Race> races;
  std::vector<uint32_t> favoured;
  std::string printed;
  /// The first line that read shared memory before anyone wrote it, or 0.
  int reads_unwritten_at = 0;
  std::optional<Absence> first_absence;
  /// A contested store or plain load has run, so weak memory could have made a difference.
  bool could_be_weaker = false;
  /// The threads that a KernelError is about.
  std::vector<uint32_t> blamed_threads;
  uint64_t work = 0;
  /// If these are set they are added to.
  Moves* log = nullptr;
  std::vector<Event>* events = nullptr;
  std::vector<bool>* conflicting_threads = nullptr;

 private:
  /// Whether an instruction touches memory that others can write.
  enum class Visibility : uint8_t { kPrivate, kRead, kWrite };

  // execution.cpp
  void begin_launch();
  Halt interpret(Thread& thread, RunMode& mode);
  /// Returns false if the thread must stop before this instruction.
  bool may_execute(Thread& thread, RunMode& mode, const Instruction& in, Visibility visibility,
                   bool is_conflicting);
  void end_step(Thread& thread);
  /// At a backward branch. Returns whether the thread should give way.
  bool ends_iteration(Thread& thread);
  void charge(Thread& thread, uint64_t amount);
  void note(const Thread& thread, Event::Kind kind, const Instruction& in);
  Word value(const Thread& thread, Slot slot) const {
    return slot >= kConstant ? constants_[slot - kConstant] : thread.registers[slot];
  }
  const Instruction& next_of(const Thread& thread) const { return launch().program->code[thread.pc]; }
  /// The next instruction that is more than arithmetic.
  const Instruction& next_visible_instruction(const Thread& thread) const;

  // accesses.cpp
  Access access_at(const Thread& thread, const Instruction& in, const Segment& segment, Word address) const;
  /// Returns false if the thread must stop before it.
  bool access_memory(Thread& thread, RunMode& mode, const Instruction& in);
  void detect_races(Thread& thread, const Access& access, const Segment& segment);
  void write(Thread& thread, const Access& access, Word value, bool keeps_history, bool holds);
  void landed(const Write& write, bool changed, bool was_held) override;
  void wake_readers(Word place);
  void fence(Thread& thread, bool within_block);
  bool holds_stores(const Thread& thread) const;
  void note(const AddressSpace& memory, uint32_t thread, Event::Kind kind, const Access& access, Word value,
            Word before = 0);

  // meetings.cpp
  void arrive(Thread& thread, const Instruction& in);
  void pass_barrier(Block& block);
  void pass_warp_primitive(Block& block, uint32_t thread_in_block);
  void take_active_mask(Thread& thread, bool is_alone);
  void retire(Thread& thread);
  void wake(Thread& thread);

  const Problem& problem_;
  ConflictSet* conflicts_;
  Progress& progress_;
  GlobalMemory global_;
  std::vector<std::vector<uint8_t>> bytes_;
  /// For each region of global memory, once it is written.
  std::vector<std::vector<RaceDetector::Head>> heads_;
  RaceDetector detector_;
  WeakMemory memory_{*this};
  bool is_complete_ = true;

  size_t launch_ = 0;
  std::vector<Word> constants_;
  std::map<uint64_t, std::unique_ptr<Block>> blocks_;
  std::vector<std::unique_ptr<Block>> spare_blocks_;
  std::vector<bool> has_block_started_;
  uint64_t blocks_left_ = 0, live_threads_ = 0, budget_ = 0, given_back_ = 0;

  std::vector<Thread*> sleepers_;
  uint64_t changes_ = 0;
  std::array<uint64_t, 64> changed_at_{};
};

}  // namespace pixelrace::emu
