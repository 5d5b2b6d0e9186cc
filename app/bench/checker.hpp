#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pixelrace {

struct CheckerTiming {
  std::string kernel, unit;
  /// The launch does so many of the unit, with every check on.
  uint64_t work;
  double ms;
  /// At its peak, the check took this much memory for each byte of the buffers.
  double bytes_per_byte;
  /// Nothing was found, and the results are those of a plain loop.
  bool exact;
};

/// Times a tiled matrix product of this side, and a saxpy and a scatter of so many threads, on all cores and
/// without compiling. The side is a multiple of 16, and the counts are powers of two. Throws emu::NoCompiler.
std::vector<CheckerTiming> benchmark_checker(uint32_t side, uint32_t saxpy_threads, uint32_t scatter_threads);

}  // namespace pixelrace
