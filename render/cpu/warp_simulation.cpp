#include "render/cpu/warp_simulation.hpp"

#include <algorithm>

#include "render/core/random.hpp"
#include "render/core/vector_dispatch.hpp"

namespace pixelrace {
namespace {

constexpr size_t kStoresInFlight = 4096;

}  // namespace

std::span<const WarpSimulation::Step> WarpSimulation::program_of(DepthTest test) {
  using enum Step;
  static constexpr std::array kNaive{kRead, kWriteDepth, kWriteRed, kWriteGreen, kWriteBlue};
  static constexpr std::array kAtomicDepth{kAtomicMin, kWriteRed, kWriteGreen, kWriteBlue};
  if (test == DepthTest::kAtomicDepth) return kAtomicDepth;
  if (test == DepthTest::kNone) return std::span(kNaive).subspan(1);
  return kNaive;
}

/// Moves every lane on to the next pixel of its splat. Lanes that have none left retire.
void WarpSimulation::load_fragments(Warp& warp, const Splat& splat, const PixelRect& image) {
  int kept = 0, active = 0;
  for (int i = 0; i < warp.lane_count; ++i) {
    Lane lane = warp.lanes[i];
    const int x = lane.left + lane.column, y = lane.top + lane.row;
    if (x >= 0 && x < image.right && y >= 0 && y < image.bottom &&
        splat.covers(lane.column, lane.row, lane.size)) {
      warp.active.fragments[active++] = {image.index(x, y), lane.depth, lane.colour};
    }
    if (++lane.column == lane.size) lane.column = 0, ++lane.row;
    if (lane.row < lane.size) warp.lanes[kept++] = lane;
  }
  warp.lane_count = kept;
  warp.active.count = active;
  warp.next_step = 0;
}

void WarpSimulation::read(Active& lanes, Step step, const Target& target) {
  int passed = 0;
  for (int i = 0; i < lanes.count; ++i) {
    const Fragment f = lanes.fragments[i];
    const bool nearer = f.depth < target.depth[f.pixel];
    if (step == Step::kAtomicMin && nearer) target.depth[f.pixel] = f.depth;
    lanes.fragments[passed] = f;
    passed += nearer ? 1 : 0;
  }
  lanes.count = passed;
}

void WarpSimulation::write(const Active& lanes, Step step, const Target& target) {
  // Backwards, because when lanes store to one address an H100 keeps the first lane's value.
  const int channel = static_cast<int>(step) - static_cast<int>(Step::kWriteRed);
  for (int i = lanes.count - 1; i >= 0; --i) {
    const Fragment f = lanes.fragments[i];
    if (step == Step::kWriteDepth) {
      target.depth[f.pixel] = f.depth;
    } else {
      target.rgb[3 * size_t{f.pixel} + channel] = static_cast<uint8_t>(f.colour >> (16 - 8 * channel));
    }
  }
}

template <class StartLane>
void WarpSimulation::run(DepthTest test, const DrawPoints& draw, const StartLane& start_lane) {
  const std::span<const Step> program = program_of(test);
  const Target target = draw.target;
  size_t next_thread = 0;
  // Gives a warp its next pixels, or the next threads of the grid. A warp never spans two blocks.
  const auto refill = [&](Warp& warp) {
    while (warp.lane_count == 0 && next_thread < draw.count) {
      const size_t block_end = (next_thread / draw.block_size + 1) * draw.block_size;
      const size_t end = std::min({next_thread + kLanes, block_end, draw.count});
      for (; next_thread < end; ++next_thread)
        warp.lane_count += start_lane(next_thread, warp.lanes[warp.lane_count]) ? 1 : 0;
    }
    const bool has_work = warp.lane_count > 0;
    load_fragments(warp, draw.view.splat, draw.view.image);
    return has_work;
  };
  size_t resident = 0;
  while (resident < warps_.size() && refill(warps_[resident])) ++resident;
  in_flight_.resize(kStoresInFlight);
  // Narrow warps make less traffic, so their stores wait less.
  const size_t backlog = kStoresInFlight * std::min(draw.block_size, kLanes) / kLanes;
  size_t issued = 0, landed = 0;
  const auto land = [&] {
    const Store& store = in_flight_[landed++ % kStoresInFlight];
    write(store.lanes, store.step, target);
  };
  Random scheduler(draw.seed);
  while (resident > 0) {
    Warp& warp = warps_[scheduler.below(resident)];
    const Step step = program[warp.next_step++];
    if (step == Step::kRead || step == Step::kAtomicMin) {
      read(warp.active, step, target);
    } else if (test != DepthTest::kNaive) {
      // Volatile's stores are fenced. The other tests read nothing that a late store could change.
      write(warp.active, step, target);
    } else {
      if (issued - landed == backlog) land();
      in_flight_[issued++ % kStoresInFlight] = {step, warp.active};
    }
    const bool finished = warp.next_step == program.size() || warp.active.count == 0;
    if (finished && !refill(warp)) std::swap(warp, warps_[--resident]);
  }
  for (size_t left = issued - landed; left > 0; --left) land();
}

void WarpSimulation::draw(DepthTest test, const DrawPoints& draw) {
  const View& view = draw.view;
  vectorised([&] {
    run(test, draw, [&](size_t thread, Lane& lane) {
      const Point& point = draw.points[thread];
      const Float3 p{point.x, point.y, point.z};
      const Projected q = view.projection(p);
      if (!view.projection.draws(p, q)) return false;
      const int size = view.splat.size_at(view.projection, q.depth);
      lane = {floor_to_int(q.u) - (size - 1) / 2,
              floor_to_int(q.v) - (size - 1) / 2,
              size,
              0,
              0,
              bits_of(q.depth),
              point.colour};
      return true;
    });
  });
}

void WarpSimulation::run_contest(const Contest& contest) {
  const DrawPoints draw{.count = size_t{contest.rounds} * Contest::kThreads,
                        .view = {.image = {0, 0, static_cast<int>(contest.rounds), 1}},
                        .target = contest.target,
                        .block_size = contest.across_blocks ? 1 : Contest::kThreads,
                        .seed = contest.seed};
  run(contest.atomic ? DepthTest::kAtomicDepth : DepthTest::kNaive, draw, [&](size_t thread, Lane& lane) {
    lane = {static_cast<int>(thread / Contest::kThreads), 0, 1, 0, 0, contest.depths[thread],
            static_cast<Rgb>(thread % Contest::kThreads)};
    return true;
  });
}

}  // namespace pixelrace
