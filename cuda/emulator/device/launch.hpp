#pragma once

#include <span>

#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

struct Dimensions {
  std::array<uint32_t, 3> sides{1, 1, 1};

  Dimensions(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : sides{x, y, z} {}
  uint64_t count() const { return uint64_t{sides[0]} * sides[1] * sides[2]; }
  /// Gives one coordinate of the `index`-th thread or block, where x runs fastest.
  uint32_t coordinate(uint64_t index, int axis) const;
  /// Gives "5", or "(5, 2)" if there is more than one row.
  std::string place_of(uint64_t index) const;
};

/// grid.sync() counts the blocks in the second word.
constexpr size_t kGridWorkspaceBytes = 8, kGridCountOffset = 4;

struct Launch {
  const Program* program = nullptr;
  Dimensions grid, block;
  size_t dynamic_shared_bytes = 0;
  /// These bytes are laid out as the program's parameters are.
  std::vector<uint8_t> arguments;
  /// A cooperative launch has the address of kGridWorkspaceBytes of zeros here.
  Word grid_workspace = 0;

  uint32_t block_threads() const { return static_cast<uint32_t>(block.count()); }
  uint64_t threads() const { return grid.count() * block.count(); }
  /// Gives blockIdx * blockDim + threadIdx along one axis, for a thread that is numbered through the grid.
  int64_t coordinate(uint64_t thread, int axis) const {
    return int64_t{grid.coordinate(thread / block.count(), axis)} * block.sides[axis] +
           block.coordinate(thread % block.count(), axis);
  }
  bool can_sync_its_grid() const { return grid_workspace != 0 && program->grid_workspace; }
  size_t shared_bytes() const {
    return program->reserved_shared_bytes + program->static_shared_bytes + dynamic_shared_bytes;
  }

  /// The largest card runs this many of its blocks at a time. The others start only as those end.
  uint64_t most_resident_blocks() const;

  /// Throws KernelError if a GPU or the emulator would refuse the launch. A program may ask for more shared
  /// memory than the usual limit.
  void check(size_t most_shared_bytes = kMostSharedBytesOfABlock) const;

  /// Gives the value of a special register that differs from thread to thread.
  Word value_of(const Special& special, uint64_t block_index, uint32_t thread_in_block) const;
  /// Threads are numbered through the whole grid. This adds its blockIdx and threadIdx where they differ.
  std::string name_of_thread(uint64_t thread) const;
};

/// Appends an argument or a struct's member, aligned to its size. Returns its offset.
template <class T>
size_t append_aligned(std::vector<uint8_t>& bytes, T value) {
  const size_t at = rounded_up(bytes.size(), sizeof value);
  bytes.resize(at + sizeof value);
  std::memcpy(&bytes[at], &value, sizeof value);
  return at;
}

}  // namespace pixelrace::emu
