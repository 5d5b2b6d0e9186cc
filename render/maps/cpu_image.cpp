#include "render/maps/cpu_image.hpp"

#include <vector>

#include "cuda/kernels/maps/reach.hpp"
#include "render/maps/cpu_drawing.hpp"

namespace pixelrace {
namespace {

void draw_groups(const MapPoints& points, size_t begin, size_t end, const MapCameras& view, bool shared,
                 Cell* cells) {
  draw_rows(points, begin * kGroupPoints, lesser<size_t>(end * kGroupPoints, points.list.count), view, shared,
            cells);
}

/// Each band of rows has one core, which then needs no atomics. A group that could land in more than two of
/// them is drawn afterwards, by whichever core is free.
void draw_sorted(const MapPoints& points, const MapCameras& view, Cell* cells, size_t cores) {
  const Projection& projection = view[0].projection;
  const PixelRect& rect = projection.rect;
  const int band_rows = blocks_for(rect.height(), cores > 1 ? 4 * cores : 1);
  const int band_count = blocks_for(rect.height(), band_rows);
  struct Bands {
    int first = 0, last = -1;
  };
  std::vector<Bands> reached(points.groups());
  share_out(reached.size(), 1024, cores > 1, [&](size_t begin, size_t end) {
    const auto band_of = [&](double v, double if_unknown) {
      return static_cast<int>(
          clamped(std::isnan(v) ? if_unknown : (v - rect.top) / band_rows, 0.0, band_count - 1.0));
    };
    for (size_t group = begin; group < end; ++group) {
      const ScreenBounds reach(projection, points.bounds[group]);
      if (reach.misses(rect, view.distort)) continue;
      const bool is_known = reach.is_in_front() && !view.distort;
      reached[group] = is_known ? Bands{band_of(reach.v.from, 0), band_of(reach.v.to, band_count)}
                                : Bands{0, band_count - 1};
    }
  });
  std::vector<std::vector<uint32_t>> in_band(band_count);
  std::vector<uint32_t> wide;
  for (uint32_t group = 0; group < reached.size(); ++group) {
    const auto [first, last] = reached[group];
    if (last - first > 1) wide.push_back(group);
    for (int band = first; band <= last && last - first <= 1; ++band) in_band[band].push_back(group);
  }
  share_out(band_count, 1, cores > 1, [&](size_t begin, size_t end) {
    for (size_t band = begin; band < end; ++band) {
      MapCameras cut{.only = view[0], .distort = view.distort};
      PixelRect& rows = cut.only.projection.rect;
      rows.top += band * band_rows;
      rows.bottom = lesser(rows.top + band_rows, rect.bottom);
      for (const uint32_t group : in_band[band])
        draw_groups(points, group, group + 1, cut, false, cells + rect.index(rect.left, rows.top));
    }
  });
  share_out(wide.size(), 4, cores > 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) draw_groups(points, wide[i], wide[i] + 1, view, true, cells);
  });
}

}  // namespace

void draw_image(const MapPoints& points, const MapCameras& view, Cell* cells, size_t cores) {
  share_out(view.rect.area(), 1 << 16, cores > 1,
            [&](size_t begin, size_t end) { std::fill(cells + begin, cells + end, kEmptyCell); });
  if (points.bounds != nullptr) return draw_sorted(points, view, cells, cores);
  constexpr size_t kGrain = 16;
  const bool shared = cores > 1 && points.groups() > kGrain;
  share_out(points.groups(), kGrain, shared,
            [&](size_t begin, size_t end) { draw_groups(points, begin, end, view, shared, cells); });
}

}  // namespace pixelrace
