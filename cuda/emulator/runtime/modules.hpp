// The device code that a program has registered. A binary's PTX is read when the program first uses it.
#pragma once

#include "cuda/emulator/ptx/module_loader.hpp"
#include "cuda/emulator/runtime/memory.hpp"

namespace pixelrace::emu {

class Modules {
 public:
  Modules(Guest& guest, Observer& observer, Memory& memory)
      : guest_(guest), observer_(observer), memory_(memory) {}

  /// Reads the program's list, as far as it is new.
  void read_registrations(Word latest);
  /// Gives the newest that any code was compiled for, such as 75.
  int architecture() const { return architecture_; }

  /// These take the address by which the host knows the thing, and give nothing if it has none. They throw
  /// KernelError.
  const Program* kernel(Word stub);
  std::optional<size_t> region_of_variable(Word shadow);
  /// Gives the module of a kernel that has been used, and the PTX files of that.
  std::pair<ModulePtr, std::vector<std::string>> code_of(const Program& kernel);
  /// Gives the binary's `__managed__` variables their places.
  void load(Word binary);
  /// After this, variables start afresh. The host keeps pointers to managed ones, so their binaries stay.
  void unload(Site site);

  /// This is cudaLimitStackSize. It counts for the kernels that have yet to be used.
  static constexpr size_t kUsualStackBytes = 1024, kMostStackBytes = 512 << 10;
  size_t stack_bytes = kUsualStackBytes;

 private:
  struct Name {
    Word binary, on_host;
    std::string mangled;
  };
  /// The code of one source file, or of all those that the device linker has joined.
  struct Binary {
    /// Each is the address and the size of a file's PTX.
    std::vector<std::pair<Word, size_t>> files;
    std::unique_ptr<ModuleLoader> loader;
    std::optional<size_t> first_region;
    std::vector<Name> managed;
  };

  Binary binary_at(Word wrapper);
  void add_file(Word fatbin, Binary& binary);
  std::vector<std::string> ptx_of(const Binary& binary);
  size_t region_of(const Name& name);

  Guest& guest_;
  Observer& observer_;
  Memory& memory_;
  std::set<Word> known_;
  std::map<Word, Binary> binaries_;
  std::map<Word, Name> kernels_, variables_;
  int architecture_ = 75;
};

}  // namespace pixelrace::emu
