#include "render/lab/inspection.hpp"

#include <algorithm>
#include <mutex>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"

namespace pixelrace {
namespace {

int colour_gap(Rgb a, Rgb b) {
  const auto gap = [](uint32_t p, uint32_t q) { return static_cast<int>(p > q ? p - q : q - p); };
  return gap(red(a), red(b)) + gap(green(a), green(b)) + gap(blue(a), blue(b));
}

/// Picks the pixel nearest the middle that is plainly wrong, or else wrong at all, or else covered.
std::pair<int, int> interesting_pixel(const Renderer& renderer) {
  const Raster<Cell> drawn = renderer.cells(), exact = renderer.exact_cells();
  std::tuple<int, int64_t, int, int> best{5, 0, 0, 0};
  for (int y = 0; y < drawn.height; ++y) {
    for (int x = 0; x < drawn.width; ++x) {
      const Cell found = drawn.at(x, y), right = exact.pixels.empty() ? found : exact.at(x, y);
      const int gap = colour_gap(colour_of(found), colour_of(right));
      const int64_t dx = x - drawn.width / 2, dy = y - drawn.height / 2;
      const int rank = gap > 200 ? 0 : gap > 0 ? 1 : found != right ? 2 : found != kEmptyCell ? 3 : 4;
      best = std::min(best, {rank, dx * dx + dy * dy, x, y});
    }
  }
  return {std::get<2>(best), std::get<3>(best)};
}

std::vector<size_t> chunks_that_land(std::span<const Point> points, const View& window,
                                     const Progress& progress) {
  std::vector<size_t> chunks;
  std::mutex mutex;
  parallel_ranges(blocks_for(points.size(), kChunkPoints), 1 << 9, [&](size_t begin, size_t end) {
    progress.check();
    vectorised([&] {
      for (size_t chunk = begin; chunk < end; ++chunk) {
        bool lands = false;
        Chunks{points.data(), points.size(), window}.for_each_fragment(
            chunk, [&](Fragment /*unused*/) { lands = true; });
        if (!lands) continue;
        const std::lock_guard lock(mutex);
        chunks.push_back(chunk);
      }
    });
  });
  return chunks;
}

/// The nearest landing comes first.
std::vector<Landing> landings_on(Renderer& renderer, int x, int y) {
  const RasterRequest& request = renderer.frame().request;
  PointFeed& feed = renderer.rasteriser().feed();
  feed.stage(request);
  std::vector<Landing> landings;
  for (size_t number = 0; number < feed.runs().size(); ++number) {
    const PointFeed::Run& run = feed.runs()[number];
    const View view = feed.view_of(run, request.camera_view),
               window = feed.view_of(run, request.camera_view.within({x, y, x + 1, y + 1}));
    if (!feed.may_see(run, window)) continue;
    BigArray<Point> points(run.points);
    renderer.backend().download(points.data(), feed.points(run).data(), run.points * sizeof(Point));
    for (const size_t chunk : chunks_that_land(points, window, renderer.backend().progress())) {
      FragmentDrawer::Place place = renderer.rasteriser().fragments().place_of(request, number, chunk);
      Chunks{points.data(), points.size(), view}.for_each_fragment(chunk, [&](Fragment f) {
        const size_t thread = place.thread++;
        if (f.pixel != view.image.index(x, y)) return;
        const auto in_block = static_cast<int>(thread % request.block_size);
        landings.push_back({make_cell(f.depth, f.colour), place.batch, thread, thread / request.block_size,
                            in_block / 32, in_block % 32});
      });
    }
  }
  std::ranges::sort(landings, {}, [](const Landing& landing) {
    return std::tuple(landing.cell, landing.batch, landing.thread);
  });
  return landings;
}

}  // namespace

Inspection inspect(Renderer& renderer, const Auto<2>& pixel) {
  const RasterRequest& request = renderer.frame().request;
  Inspection result;
  if (pixel.given) {
    result.x = static_cast<int>(pixel[0]);
    result.y = static_cast<int>(pixel[1]);
  } else {
    std::tie(result.x, result.y) = interesting_pixel(renderer);
  }
  const PixelRect& image = request.camera_view.image;
  if (result.x < 0 || result.y < 0 || result.x >= image.right || result.y >= image.bottom) return result;

  const std::vector<Landing>& landings = result.landings = landings_on(renderer, result.x, result.y);
  result.drawn = renderer.cell_at(result.x, result.y);
  if (landings.empty()) return result;

  for (size_t i = 0; i < landings.size(); ++i) {
    if (depth_of(landings[i].cell) == depth_of(result.drawn)) result.depth_writers.push_back(i);
    const Rgb differing = colour_of(landings[i].cell) ^ colour_of(result.drawn);
    const std::array bytes{red(differing), green(differing), blue(differing)};
    for (size_t byte = 0; byte < bytes.size(); ++byte) {
      if (bytes[byte] == 0) result.byte_writers[byte].push_back(i);
    }
  }
  // Several points can share a colour. The one whose depth stayed too is the likeliest.
  for (size_t i = 0; i < landings.size(); ++i) {
    if (colour_of(landings[i].cell) != colour_of(result.drawn)) continue;
    if (!result.winner || (landings[i].cell == result.drawn && landings[*result.winner].cell != result.drawn))
      result.winner = i;
  }
  const Match seen{result.winner.has_value(), result.winner && landings[*result.winner].cell == result.drawn};
  if (!request.blend) result.fault = classify(result.drawn, landings[0].cell, seen);
  if (result.fault != Fault::kNone) result.schedule = schedule_of(renderer, result);
  return result;
}

}  // namespace pixelrace
