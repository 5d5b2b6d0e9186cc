// Runs a problem one thread at a time, in whatever order it is told. The search and the stepper both drive
// it.
#pragma once

#include <algorithm>

#include "cuda/base/progress.hpp"
#include "cuda/emulator/checks/list.hpp"
#include "cuda/emulator/device/primitives.hpp"
#include "cuda/emulator/explore/moves.hpp"
#include "cuda/emulator/explore/problem.hpp"
#include "cuda/emulator/explore/weak_memory.hpp"

namespace pixelrace::emu {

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
  /// Only an access has the remaining members.
  Word address = 0;
  Type type;
  /// These are names such as "image[3].x" and "image[3]".
  std::string place, element_name;
  Element element;
  Word value = 0;
  /// An atomic found this value.
  Word before = 0;
  bool is_input = false;
};

class ThreadExecutor final : WeakMemory::Observer {
 public:
  /// An instruction is about one unit of work. A run, or a single thread, that exceeds its budget is a hang.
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
    /// The thread's events are recorded.
    bool is_shown = false;

    /// This describes the step that is under way. Move says where a step ends.
    struct {
      bool has_begun, has_read, has_touched, is_granted;
      int line;
      Move move;
    } step{};

    struct {
      /// An idle loop has changed nothing since `since`, and has read only locations that hash to `watched`.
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
    /// Checks know the block's shared memory by this number, counted from the end of the allocations.
    size_t slot = 0;
    uint32_t alive = 0, at_barrier = 0;
    std::array<LaneMask, kLanes> alive_lanes{}, waiting_lanes{};
  };

  /// How far a thread is to run.
  struct RunMode {
    bool takes_one_step = false;
    /// The thread stops before each conflicting access, except the first if that `is_granted`.
    bool pauses = false, is_granted = false;
    /// Its stores are held in the store buffer. With `pauses`, only the conflicting ones are.
    bool holds = false;
    uint8_t staleness = 0;
  };
  enum class Halt : uint8_t { kPaused, kWaiting, kDone };

  /// `checks` may be null. `conflicts` says where the order of accesses matters; without it any read may be
  /// stale.
  ThreadExecutor(const Problem& problem, Checks* checks, const ConflictSet* conflicts, Progress& progress);

  void restart();

  const Launch& launch() const { return problem_.device.launches()[launch_]; }
  size_t launch_index() const { return launch_; }
  /// Every thread of the launch has ended, though stores may still be on their way.
  bool has_launch_ended() const { return blocks_left_ == 0; }
  /// Lands every store. Returns false if that was the last launch.
  bool start_next_launch();

  /// Starts the block if need be. The span is empty once the block has ended.
  std::span<Thread> threads_of(uint64_t block);
  /// Gives null once the thread's block has ended.
  Thread* thread(uint32_t id);
  uint64_t live_threads() const { return live_threads_; }

  /// Throws KernelError if the thread faults or hangs.
  Halt run(Thread& thread, RunMode mode);
  /// Gives the largest RunMode::staleness that the thread's next instruction can have.
  int max_staleness(const Thread& thread) const;
  int next_line(const Thread& thread) const { return next_visible_instruction(thread).line; }
  bool stores_next(const Thread& thread) const;
  /// Threads that can run again are added here, and the caller empties the list.
  std::vector<Thread*> woken;
  /// Call it when no thread can move and no store is held.
  [[noreturn]] void report_deadlock();

  WeakMemory& memory() { return memory_; }
  /// This is the run's own copy of the problem's device.
  Device& device() { return device_; }
  AddressSpace global_memory() { return {&launch(), device_.allocations()}; }
  /// Two states with the same future have the same hash.
  uint64_t hash();
  /// It is false once the run has met a choice that the search cannot try every side of.
  bool is_complete() const { return is_complete_; }
  /// Gives what fails the run so far, if anything: a check's finding or, `at_the_end`, a wrong result.
  std::optional<Finding> failure(bool at_the_end) const;
  /// Calls `visit` with each check. With no checks, that costs one test of a pointer.
  template <class Visit>
  void for_each_check(const Visit& visit) const {
    if (checks_ != nullptr) std::apply([&](auto&... check) { (visit(check), ...); }, *checks_);
  }

  std::string printed;
  /// A conflicting store or plain load has run, so weak memory could have made a difference.
  bool could_be_weaker = false;
  /// The last KernelError is about these threads.
  std::vector<uint32_t> blamed_threads;
  uint64_t work = 0;
  /// The run adds to each of these that is set.
  Moves* log = nullptr;
  std::vector<Event>* events = nullptr;
  std::vector<bool>* conflicting_threads = nullptr;

 private:
  /// Whether an instruction touches memory that others can write.
  enum class Visibility : uint8_t { kPrivate, kRead, kWrite };

  // thread_executor.cpp
  void begin_launch();
  Halt interpret(Thread& thread, RunMode& mode);
  /// Returns false if the thread must stop before this instruction.
  bool may_execute(Thread& thread, RunMode& mode, const Instruction& in, Visibility visibility,
                   bool is_conflicting);
  void end_step(Thread& thread);
  /// Call it at a backward branch. Returns whether the thread should give way.
  bool ends_iteration(Thread& thread);
  void charge(Thread& thread, uint64_t amount) {
    constexpr int kChecksApart = 20;
    if (work >> kChecksApart != (work + amount) >> kChecksApart) progress_.check();
    work += amount;
    thread.work += amount;
    if (work > budget_ + lesser(given_back_, kWorkToGiveBack) || thread.work > kWorkOfAThread)
      report_overrun(thread);
  }
  [[noreturn]] void report_overrun(const Thread& thread) const;
  void note(const Thread& thread, Event::Kind kind, const Instruction& in);
  Word value(const Thread& thread, Slot slot) const {
    return slot >= kConstant ? constants_[slot - kConstant] : thread.registers[slot];
  }
  const Instruction& next_of(const Thread& thread) const { return launch().program->code[thread.pc]; }
  /// Skips the arithmetic at the thread's pc.
  const Instruction& next_visible_instruction(const Thread& thread) const;

  // accesses.cpp
  Access access_at(const Thread& thread, const Instruction& in, const Segment& segment, Word address) const;
  /// Returns false if the thread must stop before the access.
  bool access_memory(Thread& thread, RunMode& mode, const Instruction& in);

  void write(Thread& thread, const Access& access, Word value, uint32_t version, bool keeps_history,
             bool holds);
  void landed(const Write& write, bool changed, bool was_held) override;
  void wake_readers(Word location);
  void fence(Thread& thread, bool within_block);
  bool holds_stores(const Thread& thread) const;
  void note(const AddressSpace& memory, uint32_t thread, Event::Kind kind, const Access& access, Word value,
            Word before = 0);

  // barriers.cpp
  void arrive(Thread& thread, const Instruction& in);
  void pass_barrier(Block& block);
  void pass_warp_primitive(Block& block, uint32_t thread_in_block);
  void take_active_mask(Thread& thread, bool is_alone);
  void retire(Thread& thread);
  void wake(Thread& thread);

  const Problem& problem_;
  Checks* checks_;
  const ConflictSet* conflicts_;
  Progress& progress_;
  Device device_;
  SyncVariables sync_variables_;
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
