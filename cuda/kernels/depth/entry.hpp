// What a depth test is made of. Each has a file in this folder and a line in list.hpp.
#pragma once

#include <array>
#include <span>

#include "cuda/base/atomics.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

/// The memory that the depth tests fight over. Each uses only the arrays that it needs. All start with
/// every bit set: the farthest depth, and an open lock.
struct Target {
  uint32_t* depth;
  uint8_t* rgb;
  Cell* cells;
  uint32_t* locks;
};

constexpr uint32_t kOpen = ~0U;
constexpr uint32_t kTaken = 0;

/// One thread for each point.
struct DrawPoints {
  const Point* points;
  size_t count;
  View view;
  Target target;
  int block_size;
  /// Picks the interleaving where a race is simulated.
  uint64_t seed;

  size_t cost() const { return view.splat.area(); }

  template <void (*kTest)(Target, Fragment)>
  PR_HD void run(size_t thread) const {
    view.for_each_fragment(points[thread], [&](Fragment f) { kTest(target, f); });
  }
};

template <void (*kTest)(Target, Fragment)>
struct DrawWith : DrawPoints {
  PR_HD void operator()(size_t thread) const { run<kTest>(thread); }
};

/// The arrays of a Target.
enum TargetArray : unsigned { kDepthArray = 1, kRgbArray = 2, kCellArray = 4, kLockArray = 8 };

/// One memory operation of a test that races, for the CPU to act out.
enum class RaceStep : uint8_t { kRead, kAtomicMin, kWriteDepth, kWriteRed, kWriteGreen, kWriteBlue };

inline constexpr std::array kReadThenWrite{RaceStep::kRead, RaceStep::kWriteDepth, RaceStep::kWriteRed,
                                           RaceStep::kWriteGreen, RaceStep::kWriteBlue};

struct DepthTestFacts {
  const char* name;
  /// The file in this folder whose first namespace is shown as its source.
  const char* file;
  /// One sentence on how it works, and whether it is right.
  const char* idea;
  /// The TargetArrays that it uses. Its result is in the cells or, without those, in the depths and colours.
  unsigned arrays = kCellArray;
  /// Empty if it is right under any schedule.
  std::span<const RaceStep> race{};
  /// Nothing makes a thread wait for its stores, and other threads read what they change.
  bool stores_land_late = false;
  /// It is the back end's draw_clusters, and has no thread for each point.
  bool draws_clusters = false;
};

/// The passes are launched in order, each with a thread for each point.
template <void (*... kPasses)(Target, Fragment)>
struct DepthTestEntry {
  DepthTestFacts facts;

  template <class Launch>
  void launch_passes([[maybe_unused]] const DrawPoints& draw, [[maybe_unused]] const Launch& launch) const {
    (launch(DrawWith<kPasses>{draw}), ...);
  }
};

}  // namespace pixelrace
