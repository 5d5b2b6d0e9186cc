// Runs a launch one thread at a time, in whatever order it is told. A ProblemExecutor does so for `check`,
// and a LockstepExecutor for a whole program.
#pragma once

#include <algorithm>

#include "cuda/base/progress.hpp"
#include "cuda/emulator/checks/list.hpp"
#include "cuda/emulator/device/primitives.hpp"
#include "cuda/emulator/explore/moves.hpp"
#include "cuda/emulator/explore/unwritten_values.hpp"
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
  /// These are the unwritten bits of `value` and of `before`.
  Word unwritten = 0, unwritten_before = 0;
};

class ThreadExecutor : WeakMemory::Observer {
 public:
  /// An instruction is about one unit of work. A run, or a single thread, that exceeds its budget is
  /// inconclusive.
  static constexpr uint64_t kWorkOfARun = 300'000'000, kWorkForEachThread = 600, kWorkOfAThread = 75'000'000;
  /// A thread that ends gives its work back, up to its share of this, so that a launch may be long.
  static constexpr uint64_t kWorkToGiveBack = 5'000'000'000;

  /// Setting up this much memory is a unit too.
  static constexpr uint64_t kBytesForOneWork = 64;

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
    /// These are the last two branches by which it has gone round a barrier, since it last passed one.
    std::array<const Instruction*, 2> detours{};
    uint32_t writes = 0;
    uint64_t work = 0;
    /// This has an entry for each register, or none while all are written. `unwritten_count` of them are not.
    std::vector<Unwritten> unwritten;
    uint32_t unwritten_count = 0, unwritten_branches = 0;
    /// So many of its reads that bypass the cache have been stale.
    uint8_t stale_reads = 0;
    /// It has done a conflicting atomic that could have been held.
    bool could_hold_an_atomic = false;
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
      /// It has read a flag that decides whether it goes on.
      bool awaits_a_flag;
      uint64_t since, watched;
      uint32_t idle_iterations, polling_iterations, pc;
      std::vector<Word> registers;
    } loop{};

    /// A long loop is watched for what its Loop says that it depends on.
    struct {
      uint64_t iterations, since;
      /// This indexes Program::loops. The registers are those of the iteration `since`.
      uint32_t loop;
      std::vector<Word> registers;
      /// From then on, a read that decides a loop may have given another value, or local memory has changed.
      bool is_unsteady, has_changed_locals;
      /// Memory had changed `changes` times by then. While it stays so, a thread that is stuck only repeats
      /// itself.
      uint64_t changes;
      bool is_stuck;
    } watch{};
  };

  struct Block {
    std::vector<Thread> threads;
    std::vector<Word> registers;
    std::vector<uint8_t> local, shared;
    UnwrittenBytes local_shadow, shared_shadow;
    /// Checks know the block's shared memory by this number.
    size_t buffer = 0;
    uint32_t alive = 0, at_barrier = 0;
    std::array<LaneMask, kLanes> alive_lanes{}, waiting_lanes{};
    /// A barrier for a given number of threads gathers whole warps here, by its number.
    struct Gathering {
      uint32_t threads = 0;
      ThreadClocks joined;
      std::vector<Thread*> waiting;
    };
    std::map<uint32_t, Gathering> gatherings;
    /// The block has passed `count` barriers since memory last changed, and had this hash at one of them.
    struct {
      uint64_t changes, count, hash;
    } idle_barriers{};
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

  const Launch& launch() const { return *running_; }
  size_t launch_index() const { return launch_; }
  /// Every thread of the launch has ended, though stores may still be on their way.
  bool has_launch_ended() const { return blocks_left_ == 0; }

  /// Starts the block if need be. The span is empty once the block has ended.
  std::span<Thread> threads_of(uint64_t block);
  /// Gives null once the thread's block has ended.
  Thread* thread(uint32_t id);
  uint64_t live_threads() const { return live_threads_; }
  bool has_started(uint64_t block) const { return has_block_started_[block]; }
  /// Some block has yet to start, and a card would have room for it.
  bool can_start_a_block() const { return blocks_.size() < lesser(blocks_left_, most_resident_blocks_); }

  /// Throws KernelError if the thread faults or hangs.
  Halt run(Thread& thread, RunMode mode);
  /// Runs the arithmetic with which the thread's next step starts, and stops before the step itself.
  void prepare_step(Thread& thread) {
    thread.step.has_begun = true;
    run(thread, {.takes_one_step = true});
  }
  /// Gives the largest RunMode::staleness that the thread's next instruction can have.
  int max_staleness(const Thread& thread);
  int next_line(const Thread& thread) const { return next_visible_instruction(thread).line; }
  bool stores_next(const Thread& thread) const;
  /// Skips the arithmetic at the thread's pc.
  const Instruction& next_visible_instruction(const Thread& thread) const;
  /// Gives 0 unless the thread stands just before an access to writable memory.
  Word next_address(const Thread& thread) const;
  /// Threads that can run again are added here, and the caller empties the list.
  std::vector<Thread*> woken;
  /// Call it when no thread can move and no store is held.
  [[noreturn]] void report_deadlock();

  WeakMemory& memory() { return memory_; }

  Device& device() { return device_; }
  AddressSpace global_memory() { return {&launch(), device_.allocations()}; }
  /// Two states with the same future have the same hash.
  uint64_t hash();
  /// It is false once the run has met a choice that the search cannot try every side of.
  bool is_complete() const { return is_complete_; }
  /// Calls `visit` with each check. With no checks, that costs one test of a pointer.
  template <class Visit>
  void for_each_check(const Visit& visit) const {
    if (checks_ != nullptr) std::apply([&](auto&... check) { (visit(check), ...); }, *checks_);
  }

  std::string printed;
  /// A store or an atomic has run in shared or global memory, in this run or an earlier one.
  bool has_stored = false;
  /// For each launch, this marks the instructions at which some run began a stretch of arithmetic, or went
  /// on.
  std::vector<std::vector<uint8_t>> reached;
  /// A conflicting store or load has run, so weak memory could have made a difference.
  bool could_be_weaker = false;
  /// The last KernelError is about these threads.
  std::vector<uint32_t> blamed_threads;
  uint64_t work = 0;
  /// The run adds to each of these that is set.
  Moves* log = nullptr;
  std::vector<Event>* events = nullptr;
  std::vector<bool>* conflicting_threads = nullptr;

  struct Assignment {
    Loaded value;
    /// This grows with each assignment.
    uint64_t time;
  };
  /// For each shown thread of the launch, these are the variables of Program::watched that have a value.
  std::map<uint32_t, std::map<uint32_t, Assignment>> assignments;

 protected:
  /// What differs between the exploring of a kernel and the running of a program.
  struct Rules {
    /// Without a ConflictSet, this is taken to hold for every byte.
    ConflictSet::Bytes unknown_bytes;
    /// Shared and local memory and variables start as this.
    uint8_t garbage;
    size_t most_printed_bytes;
    uint64_t most_work_of_a_thread;
  };

  /// `checks` may be null. `conflicts` says where the order of accesses matters.
  ThreadExecutor(Device& device, UnwrittenValues& origins, const Rules& rules, Checks* checks,
                 const ConflictSet* conflicts, Progress& progress)
      : device_(device),
        origins_(origins),
        rules_(rules),
        checks_(checks),
        conflicts_(conflicts),
        progress_(progress) {}

  /// The thread's next instruction uses an unwritten value. Returns false if that has ended the thread.
  virtual bool use(Thread& thread, UnwrittenValues::Use how, Unwritten used) = 0;
  /// Threads have met at different barriers. If this returns, they pass together, as they do on a card.
  virtual void mismatch(const KernelError& error) = 0;
  /// The first thread has ended, and a barrier at which the second waits goes on without it.
  virtual void miss_barrier(const Thread& /*absent*/, const Thread& /*waiter*/) {}
  /// Says whether the run goes on without a thread that has met this error.
  virtual bool survives(const Thread& /*thread*/, const KernelError& /*error*/) { return false; }
  /// The thread is about to access writable global memory, and nothing else has heard of that yet.
  virtual void approach(const Thread& /*thread*/, const Access& /*access*/) {}
  /// It accesses global or constant memory.
  virtual void touch(const Thread& /*thread*/, const Access& /*access*/, uint32_t /*version*/) {}
  /// The instruction puts this into global memory.
  virtual void store_unwritten(const Instruction& /*in*/, Unwritten /*stored*/) {}

  /// Whether an instruction touches memory that others can write.
  enum class Visibility : uint8_t { kPrivate, kRead, kWrite };

  // thread_executor.cpp
  void begin_launch(const Launch& launch, size_t index);
  Halt interpret(Thread& thread, RunMode& mode);
  /// Returns false if the thread must stop before this instruction.
  bool may_execute(Thread& thread, RunMode& mode, const Instruction& in, Visibility visibility,
                   bool is_conflicting);
  void end_step(Thread& thread);

  void charge(Thread& thread, uint64_t amount) {
    constexpr int kChecksApart = 20;
    if (work >> kChecksApart != (work + amount) >> kChecksApart) progress_.check();
    work += amount;
    thread.work += amount;
    if (work > budget_ + lesser(given_back_, kWorkToGiveBack) || thread.work > rules_.most_work_of_a_thread)
      report_overrun(thread);
  }
  [[noreturn]] void report_overrun(const Thread& thread) const;
  void note(const Thread& thread, Event::Kind kind, const Instruction& in);
  Word value(const Thread& thread, Slot slot) const {
    return slot >= kConstant ? constants_[slot - kConstant] : thread.registers[slot];
  }
  const Instruction& next_of(const Thread& thread) const { return launch().program->code[thread.pc]; }

  // loops.cpp
  static constexpr const char* kHintForAnEndlessLoop =
      "See that each round brings the loop's condition nearer to being false";
  /// Call it after a backward branch. Returns whether the thread should give way.
  bool ends_iteration(Thread& thread, const Instruction& branch);
  /// Returns whether the thread only waits. Throws KernelError if it can never leave its loop.
  bool watch_loop(Thread& thread, const Instruction& branch);
  /// Call it as the block passes a barrier. Says whether it goes round and round, and changes nothing.
  bool only_waits(Block& block);
  void put_to_sleep(Thread& thread);
  uint64_t hash_of_state(const Thread& thread);

  // tracking.cpp
  Unwritten unwritten(const Thread& thread, Slot slot) const {
    return thread.unwritten.empty() || slot >= kConstant ? Unwritten() : thread.unwritten[slot];
  }
  void set_register(Thread& thread, Slot slot, Word bits, Unwritten missing = {}) {
    thread.registers[slot] = bits;
    if (missing.bits != 0 || !thread.unwritten.empty()) set_unwritten(thread, slot, missing);
  }
  void set_loaded(Thread& thread, const Instruction& in, const Loaded& loaded) {
    set_register(thread, in.d, extended(loaded.value, in.type),
                 {extended(loaded.unwritten.bits, in.type), loaded.unwritten.origin});
  }
  void set_unwritten(Thread& thread, Slot slot, Unwritten missing);
  /// Gives the unwritten bits of the instruction's operation on `first` and its b and c.
  Unwritten spread(const Thread& thread, const Instruction& in, const Loaded& first) const;
  void declare(Thread& thread, const Instruction& in);
  /// Gives what a lane's d is missing after a warp primitive.
  Unwritten spread_across(const Thread* lanes, const WarpOperands& operands, LaneMask participants, int lane);
  /// Gives never written memory an origin as it is read.
  Unwritten traced(const Thread& thread, const Access& access, Unwritten found);
  void print_for(Thread& thread, const Instruction& in);

  // accesses.cpp
  Access access_at(const Thread& thread, const Instruction& in, const Segment& segment, Word address);
  void access_own_memory(Thread& thread, const Segment& segment, const Access& access);
  /// Returns whether the read was stale.
  bool read(Thread& thread, RunMode& mode, const Access& access, bool keeps_history, Loaded& found);
  int max_staleness(const Thread& thread, const Access& access) const;
  /// Returns false if the thread must stop before the access.
  bool access_memory(Thread& thread, RunMode& mode, const Instruction& in);

  /// `old` is what an atomic has read.
  void write(Thread& thread, const Access& access, const Loaded& old, uint32_t version, bool keeps_history,
             bool may_hold);
  void landed(const Write& write, bool changed, bool was_held) override;
  void wake_readers(Word location);
  void fence(Thread& thread, const Instruction& in);
  bool holds_stores(const Thread& thread) const;
  void note(const AddressSpace& memory, uint32_t thread, Event::Kind kind, const Access& access,
            const Loaded& value, const Loaded& before = {});

  // barriers.cpp
  void arrive(Thread& thread, const Instruction& in);
  void pass_barrier(Block& block);
  void require_same_barrier(const Thread& one, const Thread& other);
  void gather_warp(Block& block, uint32_t warp);
  /// Gives the threads their votes and the joined clocks, and moves them past their barriers.
  void leave_barrier(std::span<Thread* const> threads, ThreadClocks joined);
  void pass_warp_primitive(Block& block, uint32_t thread_in_block);
  void take_active_mask(Thread& thread, bool is_alone);
  void retire(Thread& thread);
  void wake(Thread& thread);

  Device& device_;
  UnwrittenValues& origins_;
  const Rules rules_;
  Checks* checks_;
  const ConflictSet* conflicts_;
  Progress& progress_;

  const HostMappings* host_ = nullptr;
  /// The latest `printf` began at this place in `printed`.
  size_t start_of_print_ = 0;
  SyncVariables sync_variables_;
  WeakMemory memory_{*this};
  bool is_complete_ = true;

  const Launch* running_ = nullptr;
  size_t launch_ = 0;
  std::vector<Word> constants_;
  std::map<uint64_t, std::unique_ptr<Block>> blocks_;
  std::vector<std::unique_ptr<Block>> spare_blocks_;
  std::vector<bool> has_block_started_;
  uint64_t blocks_left_ = 0, most_resident_blocks_ = 0, live_threads_ = 0, budget_ = 0, given_back_ = 0;
  /// This is the most that one thread gives back.
  uint64_t share_ = 0;

  std::vector<Thread*> sleepers_;
  uint64_t changes_ = 0;
  std::array<uint64_t, 64> changed_at_{};
};

}  // namespace pixelrace::emu
