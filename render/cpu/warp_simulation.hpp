// A GPU's races, acted out on one CPU thread. Warps of 32 lanes move in lockstep, one memory operation at a
// time, and a seeded scheduler picks which warp moves next. Nothing really runs at once, so there is no
// undefined behaviour and a seed always gives the same picture. As on a GPU, a warp does not wait for its
// stores: unless they are fenced, they land a while later.
#pragma once

#include <vector>

#include "cuda/device/backend.hpp"

namespace pixelrace {

class WarpSimulation {
 public:
  /// `test` must be racy.
  void draw(const DepthTestFacts& test, const DrawPoints& draw, Progress& progress);
  void run_contest(const Contest& contest, Progress& progress);

 private:
  static constexpr int kLanes = 32;
  static constexpr size_t kResidentWarps = 256;

  /// One point, and how far its thread has got through its splat.
  struct Lane {
    int left, top, size, column, row;
    uint32_t depth;
    Rgb colour;
  };

  /// The lanes that are still inside the depth test.
  struct Active {
    std::array<Fragment, kLanes> fragments;
    int count = 0;
  };

  struct Store {
    RaceStep step;
    Active lanes;
  };

  struct Warp {
    std::array<Lane, kLanes> lanes;
    int lane_count = 0;
    Active active;
    size_t next_step = 0;
  };

  static void load_fragments(Warp& warp, const Splat& splat, const PixelRect& image);
  static void read(Active& lanes, RaceStep step, const Target& target);
  static void write(const Active& lanes, RaceStep step, const Target& target);
  template <class StartLane>
  void run(const DepthTestFacts& test, const DrawPoints& draw, Progress& progress,
           const StartLane& start_lane);

  std::vector<Warp> warps_{kResidentWarps};
  /// A ring of the stores that are on their way to memory.
  std::vector<Store> in_flight_;
};

}  // namespace pixelrace
