// A GPU's races, acted out on one CPU thread. Warps of 32 lanes move in lockstep, one memory operation at a
// time, and a seeded scheduler picks which warp moves next. Nothing really runs at once, so there is no
// undefined behaviour and a seed always gives the same picture. As on a GPU, a plain read may come from the
// multiprocessor's own cache, which does not see the others' writes.
#pragma once

#include <vector>

#include "cuda/backend.hpp"

namespace pixelrace {

class WarpSimulation {
 public:
  /// `test` must be racy.
  void draw(DepthTest test, const DrawPoints& draw);
  void run_contest(const Contest& contest);

 private:
  static constexpr int kLanes = 32;
  static constexpr size_t kMultiprocessors = 8, kResidentWarps = 8 * kMultiprocessors;

  enum class Step : uint8_t {
    kCachedRead,
    kRead,
    kAtomicMin,
    kWriteDepth,
    kWriteRed,
    kWriteGreen,
    kWriteBlue
  };

  /// One point, and how far its thread has got through its splat.
  struct Lane {
    int left, top, size, column, row;
    uint32_t depth;
    Rgb colour;
  };

  /// Direct-mapped, and written through.
  class DepthCache {
   public:
    void clear();
    uint32_t read(const uint32_t* depths, uint32_t pixel, size_t pixel_count);
    void write(uint32_t pixel, uint32_t depth);

   private:
    static constexpr uint32_t kLinePixels = 8, kLineBits = 8;
    struct Line {
      uint32_t number;
      std::array<uint32_t, kLinePixels> depths;
    };
    Line& line_for(uint32_t pixel) { return lines_[pixel / kLinePixels * 0x9E3779B9U >> (32 - kLineBits)]; }
    std::array<Line, 1U << kLineBits> lines_;
  };

  struct Warp {
    DepthCache* cache = nullptr;
    std::array<Lane, kLanes> lanes;
    int lane_count = 0;
    /// The lanes that are still inside the depth test.
    std::array<Fragment, kLanes> active;
    int active_count = 0;
    size_t next_step = 0;
  };

  static std::span<const Step> program_of(DepthTest test);
  static void load_fragments(Warp& warp, const Splat& splat, const PixelRect& image);
  static void execute(Warp& warp, Step step, const DrawPoints& draw);
  template <class StartLane>
  void run(std::span<const Step> program, const DrawPoints& draw, const StartLane& start_lane);

  std::vector<Warp> warps_{kResidentWarps};
  std::vector<DepthCache> caches_{kMultiprocessors};
};

}  // namespace pixelrace
