// The emulated GPU: its memory, its modules, and the launches that wait in its streams. It runs nothing
// itself. A WarpExecutor carries the launches out, and `check` explores them on copies.
#pragma once

#include <algorithm>
#include <span>

#include "cuda/emulator/device/launch.hpp"
#include "cuda/emulator/device/unwritten.hpp"

namespace pixelrace::emu {

struct SourceLocation {
  std::string file;
  int line = 0;
};

/// A buffer or a variable in global or constant memory.
struct Allocation {
  std::string name;
  std::vector<uint8_t> storage;
  Element element;
  /// Kernels see it as constant memory.
  bool is_read_only = false;
  /// Where the user's program asked for it, if a program did.
  SourceLocation made_at;
  /// Memory that the caller owns may stand in place of `storage`. Copies of the device then share it.
  std::span<uint8_t> borrowed;
  bool is_freed = false;
  /// It holds things of this type, if that is known, and just one unless it is an array.
  const DataType* type = nullptr;
  bool is_array = true;
  /// A sentence that says where it came from, if no program asked for it.
  std::string origin;
  /// This has an entry for each byte, or none while all are written.
  std::vector<ShadowByte> shadow;

  /// Says whether any of these bytes has an unwritten bit.
  bool is_unwritten(size_t offset, size_t count) const {
    return !shadow.empty() && std::ranges::any_of(std::span(shadow).subspan(offset, count),
                                                  [](ShadowByte byte) { return byte != 0; });
  }
  std::span<uint8_t> bytes() { return borrowed.empty() ? std::span(storage) : borrowed; }
  std::span<const uint8_t> bytes() const { return borrowed.empty() ? std::span(storage) : borrowed; }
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

  /// Allocates the module's variables, and lets its kernels be launched.
  void load(const ModulePtr& module);

  StreamId create_stream() { return ++last_stream_; }
  /// Puts the launch at the end of its stream. Throws KernelError if a GPU or the emulator refuses it.
  void launch(Launch launch);
  /// The launches that wait in all streams, in the order in which they were made.
  std::span<const Launch> launches() const { return launches_; }
  /// Hands those of one stream, or of all, to an executor.
  std::vector<Launch> take_launches(std::optional<StreamId> stream);
  /// Gives the values of the kernel's constants, with the launch's arguments and the variables' addresses.
  void fill_constants(const Launch& launch, std::vector<Word>& constants) const;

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
  StreamId last_stream_ = kDefaultStream;
};

}  // namespace pixelrace::emu
