#include "render/cpu/cluster_bands.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"

namespace pixelrace {
namespace {

constexpr int kBandRows = 40;
constexpr int kLargestTestedArea = 64;
constexpr size_t kLeavesAhead = 2;

/// Whether every pixel under the footprint already holds something nearer.
bool is_hidden(const PixelRect& pixels, float nearest, const PixelRect& band, const Cell* cells) {
  if (pixels.width() * pixels.height() > kLargestTestedArea) return false;
  for (int y = pixels.top; y < pixels.bottom; ++y) {
    for (int x = pixels.left; x < pixels.right; ++x) {
      if (bits_of(nearest) <= depth_of(cells[band.index(x, y)])) return false;
    }
  }
  return true;
}

/// Where a leaf's points land. One that is not drawn has an empty depth on the band's first pixel, so that
/// the loops that follow need no branch.
struct Landings {
  std::array<uint32_t, kLeafPoints> pixels, depths;

  template <uint32_t kBytes, bool kWhole>
  void find(const uint8_t* planes, const LeafDecoder decode, size_t first, const Projection& projection) {
    PR_LANES_ARE_INDEPENDENT
    for (size_t i = 0; i < kLeafPoints; ++i) {
      const Projected q = projection(read_position<kBytes>(planes, decode, first + i));
      const bool drawn = kWhole || projection.sees(q);
      pixels[i] = projection.index({drawn ? q.u : static_cast<float>(projection.rect.left),
                                    drawn ? q.v : static_cast<float>(projection.rect.top), 0});
      depths[i] = drawn ? bits_of(q.depth) : kEmptyDepth;
    }
  }

  void keep(LeafMask shown) {
    const std::array halves{static_cast<uint32_t>(shown), static_cast<uint32_t>(shown >> 32)};
    for (size_t half = 0; half < 2; ++half) {
      for (uint32_t i = 0; i < 32; ++i) depths[32 * half + i] |= (halves[half] >> i & 1) - 1;
    }
  }

  template <bool kWhole>
  void draw(const uint8_t* colours, Cell* __restrict cells) const {
#pragma GCC unroll 8
    for (size_t i = 0; i < kLeafPoints; ++i) {
      Cell cell = make_cell(depths[i], element<uint32_t>(colours + 3 * i, 0) & 0xFFFFFF);
      if (!kWhole)
        cell |= static_cast<Cell>(static_cast<int64_t>(cell) >> 63);  // only kEmptyDepth has the top bit
      cells[pixels[i]] = lesser(cells[pixels[i]], cell);
    }
  }
};

/// A tile of a batch, and the numbers that stand in for its colours, if there are any.
struct DrawnTile {
  const PaintedTile& painted;
  size_t index;
  const ClusterBands::PointNumbers& numbers;
};

/// For a tile with no column of colours. Depths go first, and only the points that are then in front get a
/// colour or a number. It is kept apart from the loops above, which would otherwise be compiled again for
/// every kind of paint.
[[gnu::noinline]] void draw_painted(const Landings& landings, const DrawnTile& drawn, size_t leaf,
                                    Cell* __restrict cells) {
  const auto& [pixels, depths] = landings;
#pragma GCC unroll 8
  for (size_t i = 0; i < kLeafPoints; ++i)
    cells[pixels[i]] = lesser(cells[pixels[i]], make_cell(depths[i], ~0U));
  std::array<uint8_t, kLeafPoints> winners;
  size_t count = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < kLeafPoints; ++i) {
    winners[count] = i;
    count += depth_of(cells[pixels[i]]) == depths[i] ? 1 : 0;
  }

  if (drawn.numbers) {
    for (const size_t i : std::span(winners).first(count)) {
      if (depths[i] == kEmptyDepth) continue;
      const uint32_t number = drawn.numbers(drawn.index, leaf * kLeafPoints + i);
      cells[pixels[i]] = lesser(cells[pixels[i]], make_cell(depths[i], number));
    }
    return;
  }
  const PaintedTile& tile = drawn.painted;
  const Group& group = tile.clusters.groups[leaf / kGroupLeaves];
  const LeafDecoder decode(tile.clusters.leaves[leaf], group.step);
  vectorised([&] {
    tile.with_colours([&](auto colour_of) {
      for (const size_t i : std::span(winners).first(count)) {
        if (depths[i] == kEmptyDepth) continue;
        Float3 p{};
        with_point_bytes(group.bytes, [&](auto size) {
          p = read_position<decltype(size)::kValue>(tile.clusters.planes(group), decode,
                                                    leaf % kGroupLeaves * kLeafPoints + i);
        });
        cells[pixels[i]] =
            lesser(cells[pixels[i]], make_cell(depths[i], colour_of(leaf * kLeafPoints + i, p)));
      }
    });
  });
}

/// `projection.rect` is the band, and `cells` its first row.
template <bool kOrthographic>
void draw_group(const DrawnTile& tile, size_t index, Projection projection, Cell* cells) {
  const ClusterArrays clusters = tile.painted.clusters;
  const bool has_colours = tile.painted.painter.kind == Painter::Kind::kOwn && !tile.numbers;
  projection.orthographic = kOrthographic;  // known to the compiler from here on
  const Group group = clusters.groups[index];
  const Leaf* leaves = clusters.leaves + index * kGroupLeaves;
  const Slack slack(projection, group);
  std::array<int, kGroupLeaves> left, top, right, bottom, whole;
  std::array<float, kGroupLeaves> nearest;
  // One array for each field, or the compiler will not put the next loop in vectors.
  std::array<float, kGroupLeaves> x, y, z;
  std::array<uint32_t, kGroupLeaves> extents;
  for (size_t i = 0; i < kGroupLeaves; ++i) {
    x[i] = leaves[i].corner.x;
    y[i] = leaves[i].corner.y;
    z[i] = leaves[i].corner.z;
    extents[i] = leaves[i].extents;
  }
  for (size_t i = 0; i < kGroupLeaves; ++i) {
    const Footprint seen = footprint(projection, Leaf{{x[i], y[i], z[i]}, extents[i]}.box(group.step), slack);
    left[i] = seen.pixels.left;
    top[i] = seen.pixels.top;
    right[i] = seen.pixels.right;
    bottom[i] = seen.pixels.bottom;
    whole[i] = seen.whole;
    nearest[i] = seen.nearest;
  }
  with_point_bytes(group.bytes, [&](auto bytes) {
    constexpr uint32_t kBytes = decltype(bytes)::kValue;
    for (size_t i = 0; i < kGroupLeaves; ++i) {
      const Footprint seen{{left[i], top[i], right[i], bottom[i]}, nearest[i], 0, whole[i]};
      const size_t leaf = index * kGroupLeaves + i;
      const LeafMask shown = clusters.mask_of(leaf);
      if (shown == 0 || seen.pixels.empty() || is_hidden(seen.pixels, seen.nearest, projection.rect, cells))
        continue;
      const LeafDecoder decode(leaves[i], group.step);
      const uint8_t *planes = clusters.planes(group), *colours = clusters.colours + 3 * leaf * kLeafPoints;
      for (size_t line = 0; line < 4; ++line) {
        __builtin_prefetch(planes + 4 * (i + kLeavesAhead) * kLeafPoints + 64 * line);
        if (has_colours) __builtin_prefetch(colours + 3 * kLeavesAhead * kLeafPoints + 48 * line);
      }
      Landings landings;
      if (seen.whole) {
        landings.find<kBytes, true>(planes, decode, i * kLeafPoints, projection);
      } else {
        landings.find<kBytes, false>(planes, decode, i * kLeafPoints, projection);
      }
      if (shown != kWholeLeaf) landings.keep(shown);
      if (!has_colours) {
        draw_painted(landings, tile, leaf, cells);
      } else {
        seen.whole&& shown == kWholeLeaf ? landings.draw<true>(colours, cells)
                                         : landings.draw<false>(colours, cells);
      }
    }
  });
}

}  // namespace

void ClusterBands::draw(const TileBatch& batch, Cell* cells, bool clears, Progress& progress,
                        const PointNumbers& numbers) {
  visible_.clear();
  for (uint32_t tile = 0; tile < batch.tiles.size(); ++tile) {
    for (uint32_t group = 0; group < batch.tiles[tile].clusters.group_count; ++group)
      visible_.push_back({0, tile, group});
  }
  parallel_ranges(visible_.size(), 512, [&](size_t begin, size_t end) {
    vectorised([&] {
      for (Visible& entry : std::span(visible_).subspan(begin, end - begin)) {
        const ClusterArrays& clusters = batch.tiles[entry.tile].clusters;
        const Projection& projection = batch.sites[clusters.site];
        const Group& group = clusters.groups[entry.group];
        const Footprint seen = footprint(projection, group.box, Slack(projection, group));
        entry.nearest = seen.nearest;
        entry.top = seen.pixels.top;
        entry.bottom = seen.pixels.empty() ? seen.pixels.top : seen.pixels.bottom;
      }
    });
  });
  std::erase_if(visible_, [](const Visible& group) { return group.bottom <= group.top; });
  // Front to back, so that near leaves hide far ones.
  tbb::parallel_sort(visible_, [](const Visible& a, const Visible& b) { return a.nearest < b.nearest; });

  const PixelRect& rect = batch.sites[0].rect;
  const auto draw_band = [&](int index) {
    const int top = rect.top + index * kBandRows;
    const PixelRect rows{rect.left, top, rect.right, std::min(top + kBandRows, rect.bottom)};
    Cell* band_cells = cells + rect.index(rect.left, top);
    if (clears) std::fill_n(band_cells, rows.area(), kEmptyCell);
    for (const Visible& seen : visible_) {
      if (seen.bottom <= rows.top || seen.top >= rows.bottom) continue;
      progress.check();
      const DrawnTile tile{batch.tiles[seen.tile], seen.tile, numbers};
      Projection band = batch.sites[tile.painted.clusters.site];
      band.rect = rows;
      vectorised([&] {
        band.orthographic ? draw_group<true>(tile, seen.group, band, band_cells)
                          : draw_group<false>(tile, seen.group, band, band_cells);
      });
    }
    progress.advance_part(kBandRows);
  };
  progress.begin_part(rect.height());
  tbb::parallel_for(0, (rect.height() + kBandRows - 1) / kBandRows, draw_band, tbb::simple_partitioner());
}

}  // namespace pixelrace
