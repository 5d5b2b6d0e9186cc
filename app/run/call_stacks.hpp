// The lines of a process's host code. Stacks are cheap to note, and `addr2line` is asked only when one is
// needed.
#pragma once

#include "app/run/source_files.hpp"
#include "cuda/emulator/runtime/observer.hpp"

namespace pixelrace {

class CallStacks {
 public:
  CallStacks(const Guest& guest, SourceFiles& files) : guest_(guest), files_(files) {}

  emu::Site site_of(std::span<const uint64_t> stack);
  int line_of(emu::Site site);

  /// A function of one of NVIDIA's libraries.
  struct LibraryCall {
    std::string library, function;
  };
  /// Gives the outermost one on the stack, which is the one that the program has called.
  std::optional<LibraryCall> library_call_at(emu::Site site);
  /// Says whether the innermost caller is the runtime that nvcc links statically.
  bool is_in_static_runtime(emu::Site site);

 private:
  struct Frame {
    std::string file;
    uint64_t address;
  };
  struct Stack {
    std::vector<Frame> frames;
    std::optional<int> line;
  };

  std::optional<Frame> frame_at(uint64_t address) const;

  const Guest& guest_;
  SourceFiles& files_;
  std::vector<Guest::Mapping> mappings_;
  std::map<std::vector<uint64_t>, emu::Site> sites_;
  std::vector<Stack> stacks_;
};

}  // namespace pixelrace
