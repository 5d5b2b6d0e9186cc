// A kernel as the emulator runs it: a dozen kinds of instruction, to which all of PTX is lowered.
#pragma once

#include <memory>

#include "cuda/emulator/ptx/operations.hpp"
#include "cuda/emulator/ptx/syntax.hpp"

namespace pixelrace::emu {

/// A slot names one of a thread's registers or, with kConstant set, one of the launch's constants.
using Slot = uint32_t;
constexpr Slot kConstant = 1U << 31;
/// The first constant is 0.
constexpr Slot kZeroSlot = kConstant;

enum class Op : uint8_t {
  /// d = operation(a, b, c)
  kCompute,
  /// d = [a + offset]
  kLoad,
  /// [a + offset] = b
  kStore,
  /// d = [a + offset], which becomes operation(d, b, c)
  kAtomic,
  kFence,
  /// Goes to `target` if the predicate a equals `when`.
  kBranch,
  /// Goes to the instruction whose index is in a.
  kJump,
  kExit,
  /// The block waits at barrier b, or c threads of it in whole warps, unless c is kZeroSlot. If its type is
  /// kPredicate, d = how many came with the predicate a, and e = how many came.
  kBarrier,
  /// The lanes of `members` wait for each other. d and e = what `primitive` makes of their a, b and c.
  kWarpPrimitive,
  kActiveMask,
  /// The format is at a, and the values are at b.
  kPrint,
  /// An assertion has failed, or the kernel traps. The assertion's text is at a, its file at b and its
  /// function at `members`, and c is its line.
  kTrap,
  /// A variable comes into being, with no value yet. It is the register d, whose name may be at b, or else
  /// the `offset` bytes of local memory at a.
  kDeclare,
  /// The variable `target` of Program::watched now has the value a. Only the stepper's programs have these.
  kWatch,
  /// d = malloc(a), and free(a). Only a LockstepExecutor runs these two.
  kAllocate,
  kFree
};

/// Why a kTrap is there. For a surface, a has the x and above it the y.
enum class TrapReason : uint8_t { kAsked, kNoFunction, kOrdinaryLaunch, kOutsideASurface, kOtherResource };

enum class Order : uint8_t { kPlain, kVolatile, kAtomic };

enum class WarpPrimitive : uint8_t {
  kSync,
  kUp,
  kDown,
  kButterfly,
  kIndex,
  kAll,
  kAny,
  kUniform,
  kBallot,
  kMatchAny,
  kMatchAll,
  kReduce
};

struct Instruction {
  Op op = Op::kCompute;
  Type type;
  /// An access's address must be a multiple of this.
  uint8_t alignment = 1;
  Order order = Order::kPlain;
  /// The atomic or the fence has block scope, or a scope that takes in the host.
  bool within_block = false, reaches_host = false;
  /// The fence takes its place in one order of all such fences, as CUDA's do.
  bool is_sequential = false;
  /// The address has 32 bits, as in shared and local memory.
  bool is_narrow = false;
  /// The load is plain, but bypasses the cache.
  bool is_fresh = false;
  /// The load goes through the read-only cache, as `__ldg` does.
  bool is_read_only = false;
  /// It reads a texel. Unlike `__ldg`, it is never moved past a later write.
  bool is_a_fetch = false;
  /// Nothing reads the old value that this atomic returns.
  bool ignores_result = false;
  /// The access is a later part of a vector, which a GPU moves together with the first.
  bool continues = false;
  /// Whether a loop goes on depends on what this load or atomic reads. If it polls, nothing else matters to
  /// it.
  bool decides_loop = false, polls = false;
  /// All threads that pass this barrier together must be at this very one.
  bool is_aligned = false;
  /// The warp counts as being at the barrier, but does not wait there.
  bool only_arrives = false;
  /// It comes from CUDA's own library, and has the line that called that.
  bool is_in_library = false;
  /// The branch goes forward, over a barrier.
  bool skips_a_barrier = false;
  bool when = false;
  WarpPrimitive primitive = WarpPrimitive::kSync;
  TrapReason reason = TrapReason::kAsked;
  /// This is a rounding mode of <cfenv>, unless the operation rounds to nearest.
  std::optional<int16_t> rounding;
  Slot d = kZeroSlot, e = kZeroSlot, a = kZeroSlot, b = kZeroSlot, c = kZeroSlot, members = kZeroSlot;
  uint32_t target = 0;
  /// These index Program::loops, for a branch that closes one, and Program::calls. 0 is none.
  uint32_t loop = 0, call = 0;
  int line = 0;
  Word offset = 0;
  Operation operation;

  bool bypasses_cache() const { return order != Order::kPlain || is_fresh; }
  bool writes() const { return op == Op::kStore || op == Op::kAtomic; }
  bool is_access() const { return op == Op::kLoad || writes(); }
  /// A call is a branch with the constant for its return address in c, and that for its frame's size in b.
  bool is_call() const { return op == Op::kBranch && c != kZeroSlot; }
  bool is_conditional() const { return op == Op::kBranch && (a != kZeroSlot || when); }
  Word address(Word base) const { return is_narrow ? static_cast<uint32_t>(base + offset) : base + offset; }
};

// Each variable and buffer has a region of addresses to itself, and starts in the middle of it. So a wild
// address still says which one it was meant for. "Near" addresses are shared or local, and "far" ones global.
// The host's own addresses lie between the two, so that a stray one is known for what it is.
constexpr int kNearShift = 22, kFarShift = 40;
constexpr Word kFirstFarAddress = Word{1} << 48;
constexpr Word near_address(size_t region) { return (2 * Word{region} + 3) << (kNearShift - 1); }
constexpr Word far_address(size_t region) {
  return kFirstFarAddress + ((2 * Word{region} + 1) << (kFarShift - 1));
}
constexpr size_t far_region_of(Word address) { return (address - kFirstFarAddress) >> kFarShift; }
constexpr bool is_far(Word address) { return address >= kFirstFarAddress; }
constexpr bool is_of_the_host(Word address) { return address >> kFarShift != 0 && !is_far(address); }
constexpr size_t near_region_of(Word address) { return (address >> kNearShift) - 1; }
/// Local regions come first, from the stack on. All near addresses fit in 32 bits.
constexpr size_t kStackRegion = 0, kFirstSharedRegion = 511, kMaxNearRegions = 1022;

/// A part of a thread's local memory or of a block's shared memory.
struct NearRegion {
  std::string name;
  size_t offset = 0, bytes = 0;
  /// The region's size is that of the launch's dynamic shared memory.
  bool is_dynamic = false;
  /// These come from the variable's declaration, where that is known.
  const DataType* type = nullptr;
  int line = 0;
  /// Only cooperative groups use it.
  bool is_of_the_groups = false;
};

/// Arithmetic leaves stray bits above those of a narrow register.
struct LoopRegister {
  Slot slot;
  Word bits_that_count;
};

/// The instructions from `first` to `last`, of which the last branches back to the first.
struct Loop {
  uint32_t first = 0, last = 0;
  /// Of the registers, only `deciders` say whether it ends, and only `influences` have any effect before
  /// that.
  std::vector<LoopRegister> deciders, influences;
  /// Whether it ends also depends on memory, or on what a barrier or a warp primitive gives.
  bool reads_memory = false, asks_other_threads = false;
  /// It has a vote or a warp primitive anywhere.
  bool exchanges_values = false;
  /// If its one decider only goes in steps of the first slot, and is only tested for being the second, these
  /// are they.
  std::optional<std::pair<Slot, Slot>> step_and_end;
};

/// A place where a function was inlined, within the call `parent`.
struct CallSite {
  int line = 0;
  uint32_t parent = 0;
};

/// A special register, such as %tid.x, is set when a launch or a thread starts. The first four kinds have an
/// axis.
struct Special {
  enum class Kind : uint8_t {
    kBlockSize,
    kGridSize,
    kThreadIndex,
    kBlockIndex,
    kLane,
    kWarp,
    kOwnLane,
    kLowerLanes,
    kZero
  };
  Kind kind;
  int axis;
  Slot slot;
};

struct Parameter {
  Type type;
  size_t offset, bytes;
  bool is_struct;
  Declaration declared;
};

/// A constant that a launch takes from its arguments.
struct ArgumentRead {
  size_t offset;
  Type type;
  Slot slot;
};

/// A variable of the source, in the copy of its function that is inlined at `call`.
struct WatchedVariable {
  Declaration declared;
  uint32_t call;
};

/// One `__global__` function, with all that it calls.
struct Program {
  std::string mangled_name, name;
  std::vector<Parameter> parameters;
  size_t parameter_bytes = 0;
  /// `__launch_bounds__` allows a block this many threads, or any number if it is 0.
  uint64_t most_threads = 0;
  SourcePtr source;
  /// No optimiser has touched the code, so what it does is what the source says.
  bool is_as_written = false;

  std::vector<Instruction> code;
  std::vector<Word> constants{0};
  std::vector<ArgumentRead> argument_reads;
  std::vector<Special> specials;
  size_t registers = 0;

  std::vector<Loop> loops{1};
  std::vector<CallSite> calls{1};
  std::vector<WatchedVariable> watched;

  std::vector<NearRegion> local_regions{{"the stack"}}, shared_regions;
  size_t local_bytes = 0, static_shared_bytes = 0;
  /// This comes first in shared memory. Cooperative groups use it, and it counts towards no limit.
  size_t reserved_shared_bytes = 0;
  /// The kernel uses shared memory, barriers or warp primitives.
  bool cooperates = false;
  bool uses_read_only_cache = false, has_a_fence = false;
  /// Only a whole program has texture or surface objects, and a heap.
  bool uses_textures = false, uses_the_heap = false;
  /// This constant holds Launch::grid_workspace, if the kernel asks for its grid as a group.
  std::optional<Slot> grid_workspace;
  /// These constants hold addresses of the module's variables, which a Device relocates.
  std::vector<Slot> variable_addresses;
  /// If this is set, the emulator cannot run the kernel and only its names are filled in. Other kernels still
  /// run.
  std::optional<KernelError> refusal;

  /// Gives the region that a near address was meant for, or null.
  const NearRegion* region_at(Word address) const {
    const size_t local = near_region_of(address), shared = local - kFirstSharedRegion;
    return local < local_regions.size()     ? &local_regions[local]
           : shared < shared_regions.size() ? &shared_regions[shared]
                                            : nullptr;
  }
  void require_runnable() const {
    if (refusal) throw KernelError(*refusal);
  }
};

struct Module {
  /// This is empty for a whole program's module.
  std::string ptx;
  /// These are in global and constant memory. Before relocation, the n-th is at far_address(n).
  std::vector<Variable> variables;
  std::vector<Program> programs;
  SourcePtr source;
  /// This keeps the types of its variables and parameters alive.
  TypeLists types;

  /// Finds a kernel by its plain or its mangled name. Gives null if there is none.
  const Program* find(std::string_view name) const;
};

using ModulePtr = std::shared_ptr<const Module>;

/// Throws KernelError if the module as a whole is malformed or past a limit.
Module load_module(std::string ptx, const SourcePtr& source = source_from(""),
                   bool watches_variables = false);

}  // namespace pixelrace::emu
