#include "render/camera/picking.hpp"

#include <mutex>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/kernels/clusters/cull.hpp"

namespace pixelrace {

std::optional<size_t> pick(const Model& model, const View& view, int x, int y, int tolerance) {
  const PixelRect near = PixelRect{x, y, x + 1, y + 1}.grown(tolerance);
  // The same view, cut down to the pixels in question, so that culling does the searching.
  View window = view;
  window.image = {greater(near.left, 0), greater(near.top, 0), lesser(near.right, view.image.right),
                  lesser(near.bottom, view.image.bottom)};
  if (window.image.empty()) return std::nullopt;
  window.projection.rect = window.image.grown(view.splat.reach());

  using Candidate = std::tuple<int, Cell, size_t>;  // the distance squared, the cell and the point
  std::optional<Candidate> best;
  std::mutex mutex;
  const auto search_leaf = [&](size_t leaf, std::optional<Candidate>& found) {
    for (size_t i = leaf * kLeafPoints; i < std::min((leaf + 1) * kLeafPoints, model.order.size()); ++i) {
      window.for_each_fragment(model.painted_point(model.order[i]), [&](Fragment f) {
        const int dx = window.image.left + static_cast<int>(f.pixel) % window.image.width() - x;
        const int dy = window.image.top + static_cast<int>(f.pixel) / window.image.width() - y;
        const Candidate candidate{dx * dx + dy * dy, make_cell(f.depth, f.colour), model.order[i]};
        if (!found || candidate < *found) found = candidate;
      });
    }
  };
  parallel_ranges(model.packed.groups.size(), 256, [&](size_t begin, size_t end) {
    std::optional<Candidate> found;
    vectorised([&] {
      for (size_t index = begin; index < end; ++index) {
        const Group& group = model.packed.groups[index];
        const Slack slack(window.projection, group);
        const auto misses = [&](const Box& box) {
          return clipped_footprint(window.projection, box, slack).pixels.empty();
        };
        if (misses(group.box)) continue;
        for (size_t leaf = index * kGroupLeaves; leaf < (index + 1) * kGroupLeaves; ++leaf) {
          if (!misses(model.packed.leaves[leaf].box(group.step))) search_leaf(leaf, found);
        }
      }
    });
    const std::lock_guard lock(mutex);
    if (found && (!best || *found < *best)) best = found;
  });
  return best ? std::optional(std::get<2>(*best)) : std::nullopt;
}

}  // namespace pixelrace
