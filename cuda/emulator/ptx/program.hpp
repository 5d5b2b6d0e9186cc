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
  /// The block waits at barrier b. d = how many came with the predicate a, and e = how many came.
  kBarrier,
  /// The lanes of `members` wait for each other. d and e = what `primitive` makes of their a, b and c.
  kWarpPrimitive,
  kActiveMask,
  /// The format is at a, and the values are at b.
  kPrint,
  /// An assertion has failed, and its text is at a; or the kernel traps.
  kTrap
};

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
  /// The atomic or the fence has block scope.
  bool within_block = false;
  /// The address has 32 bits, as in shared and local memory.
  bool is_narrow = false;
  /// The load is plain, but bypasses the cache and so is never stale.
  bool is_fresh = false;
  /// Nothing reads the old value that this atomic returns.
  bool ignores_result = false;
  /// The access is a later part of a vector, which a GPU moves together with the first.
  bool continues = false;
  bool when = false;
  WarpPrimitive primitive = WarpPrimitive::kSync;
  /// This is a rounding mode of <cfenv>, unless the operation rounds to nearest.
  std::optional<int16_t> rounding;
  Slot d = kZeroSlot, e = kZeroSlot, a = kZeroSlot, b = kZeroSlot, c = kZeroSlot, members = kZeroSlot;
  uint32_t target = 0;
  int line = 0;
  Word offset = 0;
  Operation operation;

  Word address(Word base) const { return is_narrow ? static_cast<uint32_t>(base + offset) : base + offset; }
};

// Each variable and buffer has a region of addresses to itself, and starts in the middle of it. So a wild
// address still says which one it was meant for. "Near" addresses are shared or local, and "far" ones global.
constexpr int kNearShift = 24, kFarShift = 40;
constexpr Word near_address(size_t region) { return (2 * Word{region} + 3) << (kNearShift - 1); }
constexpr Word far_address(size_t region) { return (2 * Word{region} + 3) << (kFarShift - 1); }
constexpr size_t far_region_of(Word address) { return (address >> kFarShift) - 1; }
constexpr bool is_far(Word address) { return address >> kFarShift != 0; }
constexpr size_t kMaxNearRegions = 254;
/// Shared regions come after these.
constexpr size_t kStackRegion = 0, kLocalArraysRegion = 1, kFirstSharedRegion = 2;

/// A part of a thread's local memory or of a block's shared memory.
struct NearRegion {
  std::string name;
  size_t offset = 0, bytes = 0;
  /// The region's size is that of the launch's dynamic shared memory.
  bool is_dynamic = false;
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
};

/// A constant that a launch takes from its arguments.
struct ArgumentRead {
  size_t offset;
  Type type;
  Slot slot;
};

/// One `__global__` function, with all that it calls.
struct Program {
  std::string mangled_name, name;
  std::vector<Parameter> parameters;
  size_t parameter_bytes = 0;

  std::vector<Instruction> code;
  std::vector<Word> constants{0};
  std::vector<ArgumentRead> argument_reads;
  std::vector<Special> specials;
  size_t registers = 0;

  std::vector<NearRegion> regions{{"the stack"}, {"a local array"}};
  size_t local_bytes = 0, static_shared_bytes = 0;
  /// The kernel uses shared memory, barriers or warp primitives.
  bool cooperates = false;
  /// These constants hold addresses of the module's variables, which a Device relocates.
  std::vector<Slot> variable_addresses;
  /// If this is set, the emulator cannot run the kernel and only its names are filled in. Other kernels still
  /// run.
  std::optional<KernelError> refusal;

  void require_runnable() const {
    if (refusal) throw KernelError(*refusal);
  }
};

struct Module {
  std::string ptx;
  /// These are in global and constant memory. Before relocation, the n-th is at far_address(n).
  std::vector<Variable> variables;
  std::vector<Program> programs;

  /// Finds a kernel by its plain or its mangled name. Gives null if there is none.
  const Program* find(std::string_view name) const;
};

using ModulePtr = std::shared_ptr<const Module>;

/// Throws KernelError if the module as a whole is malformed or past a limit.
Module load_module(std::string ptx);

}  // namespace pixelrace::emu
