#include "render/camera/queries.hpp"

#include "cuda/base/error.hpp"
#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/kernels/resolve.hpp"
#include "render/camera/tile_fragments.hpp"
#include "render/cpu/cluster_bands.hpp"

namespace pixelrace {
namespace {

/// The number of each layer's row 0, when the rows of all are counted through.
std::vector<uint32_t> first_numbers_of(const Cloud& cloud) {
  std::vector<uint32_t> firsts;
  uint64_t rows = 0;
  for (const LayerPtr& layer : cloud.layers) {
    firsts.push_back(static_cast<uint32_t>(rows));
    rows += layer->pieces.empty() ? 0 : layer->pieces.back().end_row;
  }
  if (rows > UINT32_MAX) throw Error("an index needs fewer than 2^32 records in all the files");
  return firsts;
}

/// The depth and the number of the nearest point whose centre lands on each pixel of the projections' rect.
std::vector<Cell> nearest_centres(const Model& model, const std::vector<View>& views,
                                  const std::vector<uint32_t>& firsts, const Progress& progress) {
  const auto number_of = [&](size_t tile, size_t point) {
    progress.check();
    const Cloud::Member& member = model.cloud->tiles[tile];
    return firsts[member.layer] + member.tile->row(point);
  };
  std::vector<Cell> centres(views[0].projection.rect.area(), kEmptyCell);
  if (views[0].distorts) {
    parallel_each(model.tiles.size(), 1, [&](size_t tile) {
      const View view = views[model.tiles[tile].clusters.site].of_centres();
      vectorised([&] {
        for_each_fragment(model.tiles[tile], model.cloud->tile(tile).size(), view, view.for_culling(),
                          [&](size_t point, Fragment f) {
                            atomic_min(&centres[f.pixel], make_cell(f.depth, number_of(tile, point)));
                          });
      });
    });
    return centres;
  }
  std::vector<Projection> sites;
  std::ranges::transform(views, std::back_inserter(sites), &View::projection);
  Progress unwatched;  // The caller counts frames, and not rows of pixels.
  ClusterBands().draw({model.tiles, sites}, centres.data(), false, unwatched, number_of);
  return centres;
}

std::vector<Cell> spread_over(const View& view, const std::vector<Cell>& centres) {
  std::vector<Cell> cells(view.image.area(), kEmptyCell);
  const PixelRect& rect = view.projection.rect;
  const SpreadCentres spread{rect, view, centres.data(), cells.data()};
  parallel_each(rect.height(), 8, [&](size_t row) {
    for (int x = rect.left; x < rect.right; ++x) spread(x, rect.top + static_cast<int>(row));
  });
  return cells;
}

}  // namespace

Raster<uint64_t> nearest_ranks(const Model& model, const CameraView& camera_view, const Progress& progress) {
  const Cloud& cloud = *model.cloud;
  if (cloud.sites.empty()) return {camera_view.image.width(), camera_view.image.height(), kNoRank};
  std::vector<View> views;
  views.reserve(cloud.sites.size());
  for (const Site& site : cloud.sites) views.push_back(camera_view.view_of(site));
  const std::vector<uint32_t> firsts = first_numbers_of(cloud);

  Raster<uint64_t> ranks;
  ranks.width = camera_view.image.width();
  ranks.height = camera_view.image.height();
  ranks.pixels = nearest_centres(model, views, firsts, progress);
  if (camera_view.splat.pixels > 1) ranks.pixels = spread_over(views[0], ranks.pixels);
  static_assert(kNoRank == kEmptyCell);
  parallel_each(ranks.pixels.size(), 1 << 14, [&](size_t pixel) {
    if (ranks.pixels[pixel] == kEmptyCell) return;
    const uint32_t number = colour_of(ranks.pixels[pixel]);
    const uint64_t layer = std::ranges::upper_bound(firsts, number) - firsts.begin() - 1;
    ranks.pixels[pixel] = layer << 32 | (number - firsts[layer]);
  });
  return ranks;
}

}  // namespace pixelrace
