#include "render/cpu/warp_simulation.hpp"

#include <algorithm>
#include <utility>

#include "cuda/base/random.hpp"
#include "cuda/base/vector_dispatch.hpp"

namespace pixelrace {
namespace {

constexpr size_t kStoresInFlight = 4096;
constexpr size_t kMovesBetweenReports = 4096;

}  // namespace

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

void WarpSimulation::read(Active& lanes, RaceStep step, const Target& target) {
  int passed = 0;
  for (int i = 0; i < lanes.count; ++i) {
    const Fragment f = lanes.fragments[i];
    const bool nearer = f.depth < target.depth[f.pixel];
    if (step == RaceStep::kAtomicMin && nearer) target.depth[f.pixel] = f.depth;
    lanes.fragments[passed] = f;
    passed += nearer ? 1 : 0;
  }
  lanes.count = passed;
}

void WarpSimulation::write(const Active& lanes, RaceStep step, const Target& target) {
  // Backwards, because when lanes store to one address an H100 keeps the first lane's value.
  const int channel = static_cast<int>(step) - static_cast<int>(RaceStep::kWriteRed);
  for (int i = lanes.count - 1; i >= 0; --i) {
    const Fragment f = lanes.fragments[i];
    if (step == RaceStep::kWriteDepth) {
      target.depth[f.pixel] = f.depth;
    } else {
      target.rgb[3 * size_t{f.pixel} + channel] = static_cast<uint8_t>(f.colour >> (16 - 8 * channel));
    }
  }
}

template <class StartLane>
void WarpSimulation::run(const DepthTestFacts& test, const DrawPoints& draw, Progress& progress,
                         const StartLane& start_lane) {
  const std::span<const RaceStep> program = test.race;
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
  progress.begin_part(draw.count);
  for (size_t moves = 0, reported = 0; resident > 0; ++moves) {
    if (moves % kMovesBetweenReports == 0)
      progress.advance_part(next_thread - std::exchange(reported, next_thread));
    Warp& warp = warps_[scheduler.below(resident)];
    const RaceStep step = program[warp.next_step++];
    if (step == RaceStep::kRead || step == RaceStep::kAtomicMin) {
      read(warp.active, step, target);
    } else if (!test.stores_land_late) {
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

void WarpSimulation::draw(const DepthTestFacts& test, const DrawPoints& draw, Progress& progress) {
  const View& view = draw.view;
  vectorised([&] {
    run(test, draw, progress, [&](size_t thread, Lane& lane) {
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

void WarpSimulation::run_contest(const Contest& contest, Progress& progress) {
  const DrawPoints draw{.count = size_t{contest.rounds} * Contest::kThreads,
                        .view = {.image = {0, 0, static_cast<int>(contest.rounds), 1}},
                        .target = contest.target,
                        .block_size = contest.across_blocks ? 1 : Contest::kThreads,
                        .seed = contest.seed};
  run(facts_of(contest.atomic ? test_named("atomic-depth") : kNaiveTest), draw, progress,
      [&](size_t thread, Lane& lane) {
        lane = {static_cast<int>(thread / Contest::kThreads), 0, 1, 0, 0, contest.depths[thread],
                static_cast<Rgb>(thread % Contest::kThreads)};
        return true;
      });
}

}  // namespace pixelrace
