#include "render/cpu/warp_simulation.hpp"

#include <algorithm>

#include "render/cpu/vector_dispatch.hpp"
#include "render/random.hpp"

namespace pixelrace {

void WarpSimulation::DepthCache::clear() {
  for (Line& line : lines_) line.number = ~0U;
}

uint32_t WarpSimulation::DepthCache::read(const uint32_t* depths, uint32_t pixel, size_t pixel_count) {
  Line& line = line_for(pixel);
  if (line.number != pixel / kLinePixels) {
    line.number = pixel / kLinePixels;
    const size_t first = size_t{line.number} * kLinePixels;
    std::copy_n(depths + first, std::min<size_t>(kLinePixels, pixel_count - first), line.depths.begin());
  }
  return line.depths[pixel % kLinePixels];
}

void WarpSimulation::DepthCache::write(uint32_t pixel, uint32_t depth) {
  Line& line = line_for(pixel);
  if (line.number == pixel / kLinePixels) line.depths[pixel % kLinePixels] = depth;
}

std::span<const WarpSimulation::Step> WarpSimulation::program_of(DepthTest test) {
  using enum Step;
  static constexpr std::array kNaive{kCachedRead, kWriteDepth, kWriteRed, kWriteGreen, kWriteBlue};
  static constexpr std::array kVolatile{kRead, kWriteDepth, kWriteRed, kWriteGreen, kWriteBlue};
  static constexpr std::array kAtomicDepth{kAtomicMin, kWriteRed, kWriteGreen, kWriteBlue};
  if (test == DepthTest::kAtomicDepth) return kAtomicDepth;
  if (test == DepthTest::kNone) return std::span(kNaive).subspan(1);
  return test == DepthTest::kVolatile ? kVolatile : kNaive;
}

/// Moves every lane on to the next pixel of its splat. Lanes that have none left retire.
void WarpSimulation::load_fragments(Warp& warp, const Splat& splat, const PixelRect& image) {
  int kept = 0, active = 0;
  for (int i = 0; i < warp.lane_count; ++i) {
    Lane lane = warp.lanes[i];
    const int x = lane.left + lane.column, y = lane.top + lane.row;
    if (x >= 0 && x < image.right && y >= 0 && y < image.bottom &&
        splat.covers(lane.column, lane.row, lane.size)) {
      warp.active[active++] = {image.index(x, y), lane.depth, lane.colour};
    }
    if (++lane.column == lane.size) lane.column = 0, ++lane.row;
    if (lane.row < lane.size) warp.lanes[kept++] = lane;
  }
  warp.lane_count = kept;
  warp.active_count = active;
  warp.next_step = 0;
}

void WarpSimulation::execute(Warp& warp, Step step, const DrawPoints& draw) {
  const Target& target = draw.target;
  if (step < Step::kWriteDepth) {
    int passed = 0;
    for (int i = 0; i < warp.active_count; ++i) {
      const Fragment f = warp.active[i];
      const bool nearer = f.depth < (step == Step::kCachedRead
                                         ? warp.cache->read(target.depth, f.pixel, draw.view.image.area())
                                         : target.depth[f.pixel]);
      if (step == Step::kAtomicMin && nearer) target.depth[f.pixel] = f.depth;
      warp.active[passed] = f;
      passed += nearer ? 1 : 0;
    }
    warp.active_count = passed;
    return;
  }
  // Backwards, because when lanes store to one address an H100 keeps the first lane's value.
  const int channel = static_cast<int>(step) - static_cast<int>(Step::kWriteRed);
  for (int i = warp.active_count - 1; i >= 0; --i) {
    const Fragment f = warp.active[i];
    if (step == Step::kWriteDepth) {
      target.depth[f.pixel] = f.depth;
      warp.cache->write(f.pixel, f.depth);
    } else {
      target.rgb[3 * size_t{f.pixel} + channel] = static_cast<uint8_t>(f.colour >> (16 - 8 * channel));
    }
  }
}

template <class StartLane>
void WarpSimulation::run(std::span<const Step> program, const DrawPoints& draw, const StartLane& start_lane) {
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
  for (DepthCache& cache : caches_) cache.clear();
  for (size_t i = 0; i < warps_.size(); ++i) warps_[i].cache = &caches_[i % kMultiprocessors];
  size_t resident = 0;
  while (resident < warps_.size() && refill(warps_[resident])) ++resident;
  Random scheduler(draw.seed);
  while (resident > 0) {
    Warp& warp = warps_[scheduler.below(resident)];
    execute(warp, program[warp.next_step++], draw);
    const bool finished = warp.next_step == program.size() || warp.active_count == 0;
    if (finished && !refill(warp)) std::swap(warp, warps_[--resident]);
  }
}

void WarpSimulation::draw(DepthTest test, const DrawPoints& draw) {
  const View& view = draw.view;
  vectorised([&] {
    run(program_of(test), draw, [&](size_t thread, Lane& lane) {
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
  run(program_of(contest.atomic ? DepthTest::kAtomicDepth : DepthTest::kNaive), draw,
      [&](size_t thread, Lane& lane) {
        lane = {static_cast<int>(thread / Contest::kThreads), 0, 1, 0, 0, contest.depths[thread],
                static_cast<Rgb>(thread % Contest::kThreads)};
        return true;
      });
}

}  // namespace pixelrace
