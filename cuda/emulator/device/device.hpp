// The emulated GPU: its memory, its modules, and the launches that wait. It runs nothing itself. A
// WarpExecutor carries the launches out, `check` explores them on copies, and the runtime keeps its own
// queue.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "cuda/emulator/device/launch.hpp"
#include "cuda/emulator/device/unwritten.hpp"

namespace pixelrace::emu {

/// From this offset on, a kernel knows a buffer by this name, as an array of this type.
struct BufferView {
  size_t offset = 0;
  std::string name;
  const DataType* type = nullptr;
};

/// A buffer or a variable in global or constant memory.
struct Allocation {
  std::string name;
  std::vector<uint8_t> storage;
  Element element;
  /// Kernels see it as constant memory.
  bool is_read_only = false;
  /// Memory that the caller owns may stand in place of `storage`. Copies of the device then share it.
  std::span<uint8_t> borrowed;
  bool is_freed = false;
  /// It holds things of this type, if that is known, and just one unless it is an array.
  const DataType* type = nullptr;
  bool is_array = true;
  /// Gives a sentence that says where it came from. Finding a program's line is slow, so that waits until
  /// then.
  std::function<std::string()> origin;
  UnwrittenBytes shadow;
  /// A program may carve one buffer into several arrays. These are sorted, and take the place of name and
  /// type.
  std::vector<BufferView> views;
  /// A kernel has made it, with `malloc` or `new`.
  bool is_on_the_heap = false;
  /// It is a mapping of a buffer of OpenGL's, so it is not freed but unmapped.
  bool is_a_mapping = false;

  const char* fate() const { return is_a_mapping ? "unmapped" : "freed"; }
  const char* hint_after_its_end() const {
    return is_a_mapping ? "A pointer holds only until its resource is unmapped. Map it in each frame, and "
                          "ask for the pointer each time"
                        : "Free a buffer after its last use";
  }

  BufferView view_at(int64_t offset) const {
    if (views.empty()) return {0, name, type};
    const auto later =
        std::ranges::upper_bound(views, std::max<int64_t>(offset, 0), {},
                                 [](const BufferView& view) { return static_cast<int64_t>(view.offset); });
    return later == views.begin() ? views[0] : later[-1];
  }
  /// Says whether any of these bytes has an unwritten bit.
  bool is_unwritten(size_t offset, size_t count) const {
    return shadow.find(offset, offset + count) < offset + count;
  }
  std::span<uint8_t> bytes() { return borrowed.empty() ? std::span(storage) : borrowed; }
  std::span<const uint8_t> bytes() const { return borrowed.empty() ? std::span(storage) : borrowed; }
};

/// The allocations that the host can address too, which kernels may reach by the host's addresses.
class HostMappings {
 public:
  /// An address up to `margin` bytes beside it still counts as meant for it.
  void add(Word host, size_t bytes, size_t margin, Word device) {
    by_end_[host + bytes + margin] = {host - margin, device - host};
  }
  void remove(Word host) { by_end_.erase(by_end_.upper_bound(host)); }
  bool overlaps(Word host, size_t bytes) const {
    const auto found = by_end_.upper_bound(host);
    return found != by_end_.end() && found->second.begin < host + bytes;
  }
  /// Leaves any other address as it is.
  Word on_device(Word address) const {
    const auto found = by_end_.upper_bound(address);
    return found != by_end_.end() && found->second.begin <= address ? address + found->second.shift : address;
  }

 private:
  struct Mapping {
    Word begin, shift;
  };
  std::map<Word, Mapping> by_end_;
};

/// A device is a plain value, so a copy is a snapshot.
class Device {
 public:
  /// Returns the allocation's address. No address is used twice, so a use after free is always noticed.
  Word allocate(Allocation allocation);
  /// These two take an address that allocate() gave. They throw Error for any other, or for one that was
  /// freed.
  Allocation& at(Word address);
  void free(Word address);
  /// The n-th allocation is at far_address(n).
  std::span<Allocation> allocations() { return allocations_; }
  std::span<const Allocation> allocations() const { return allocations_; }

  /// Allocates the module's variables, and lets its kernels be launched. Returns the first variable's region.
  size_t load(const ModulePtr& module);

  /// Throws KernelError if a GPU or the emulator refuses the launch. It is cooperative if its kernel asks for
  /// the grid as a group, and a card could hold all its blocks.
  void launch(Launch launch);
  /// Makes a launch that has run before, whose kernel is in a new copy of a module that is loaded.
  void launch_again(const ModulePtr& loaded, const ModulePtr& copy, Launch launch);
  /// Gives a copy whose allocations have no bytes and no origin.
  Device outline() const;
  /// The launches that wait, in the order in which they were made.
  std::span<const Launch> launches() const { return launches_; }
  /// Hands them to an executor.
  std::vector<Launch> take_launches() { return std::exchange(launches_, {}); }
  /// Gives the values of the kernel's constants, with the launch's arguments and the variables' addresses.
  void fill_constants(const Launch& launch, std::vector<Word>& constants) const;

  HostMappings host_mappings;
  struct Heap {
    size_t limit = 8 << 20, used = 0;
  } heap;

  /// Empties the device as cudaDeviceReset does, but keeps the capacity of its lists.
  void reset();

 private:
  struct LoadedModule {
    ModulePtr module;
    /// This is added to the address of each of the module's variables.
    Word relocation;
  };

  std::vector<Allocation> allocations_;
  std::vector<LoadedModule> modules_;
  std::vector<Launch> launches_;
};

}  // namespace pixelrace::emu
