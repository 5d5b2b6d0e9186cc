#include "app/figures/overlays.hpp"

#include "app/figures/style/widgets.hpp"

namespace pixelrace {
namespace {

constexpr int kWarp = emu::kLanes;

glm::ivec2 block_of(const Scene& scene, Size size) {
  const emu::Dimensions block = setup_of(scene, size).block_of(scene.kernel.task->definition().entries[0]);
  return {block.sides[0], block.sides[1]};
}

ImVec2 corner_of(const Placement& placement, glm::ivec2 pixel) {
  const ImVec2 at = placement.to_screen(pixel.x - 0.5, pixel.y - 0.5);
  return {std::round(at.x), std::round(at.y)};
}

/// Threads fill a block row by row, so some in a row are whole rows, with perhaps a part of one at each end.
void tint_threads(ImDrawList& list, const Placement& placement, glm::ivec2 origin, glm::ivec2 block,
                  int first, int count, ImU32 colour) {
  const int end = std::min(first + count, block.x * block.y);
  for (int thread = first; thread < end;) {
    const glm::ivec2 at(thread % block.x, thread / block.x);
    const int across = std::min(block.x - at.x, end - thread),
              rows = across == block.x ? (end - thread) / block.x : 1;
    list.AddRectFilled(corner_of(placement, origin + at),
                       corner_of(placement, origin + at + glm::ivec2(across, rows)), colour);
    thread += across * rows;
  }
}

constexpr int64_t kMostTinted = 60'000;

void tint_flat_launch(ImDrawList& list, const ThreadGrid& grid) {
  const ImageRegion& region = grid.placement.region;
  const glm::ivec2 size(grid.size.width, grid.size.height);
  const int block = grid.block.x, run = grid.overlay == ThreadOverlay::kWarps ? kWarp : block,
            first = std::max(static_cast<int>(region.top), 0) * size.x / block * block,
            end = std::min(static_cast<int>(region.top + region.height) + 1, size.y) * size.x;
  for (int start = first; start < end && (end - first) / run <= kMostTinted; start += block) {
    for (int within = 0; within < block; within += run)
      tint_threads(list, grid.placement, {}, size, start + within, std::min(run, block - within),
                   grid.tints.at((start / block * blocks_for(block, run) + within / run) % 2));
  }
}

}  // namespace

Size size_with_blocks(const Scene& scene, Size size) {
  const glm::ivec2 block = block_of(scene, size),
                   whole = (glm::ivec2(size.width, size.height) + block - 1) / block * block;
  return {whole.x, whole.y};
}

ThreadGrid thread_grid_of(const Overlay& overlay) {
  return {overlay.placement, overlay.frame.size, block_of(overlay.scene, overlay.frame.size),
          overlay.scene.presentation.overlay};
}

void draw_blocks(ImDrawList& list, const ThreadGrid& grid) {
  if (grid.is_flat) return tint_flat_launch(list, grid);
  const Placement& placement = grid.placement;
  const ImageRegion& region = placement.region;
  const glm::ivec2 block = grid.block, size(grid.size.width, grid.size.height),
                   first = glm::max(glm::ivec2(region.left, region.top), 0) / block,
                   end = (glm::min(glm::ivec2(glm::ceil(
                                       glm::dvec2(region.left + region.width, region.top + region.height))),
                                   size) +
                          block - 1) /
                         block;
  const glm::ivec2 count = end - first;
  const int warps = (block.x * block.y + kWarp - 1) / kWarp;
  if (grid.overlay == ThreadOverlay::kWarps && int64_t{count.x} * count.y * warps <= kMostTinted) {
    for (int index = 0; index < count.x * count.y; ++index) {
      const glm::ivec2 origin = (first + glm::ivec2(index % count.x, index / count.x)) * block;
      for (int warp = 0; warp < warps; ++warp)
        tint_threads(list, placement, origin, block, warp * kWarp, kWarp, grid.tints.at(warp % 2));
    }
  }
  // The threads that have no pixel are shaded.
  const glm::ivec2 whole = glm::max(end * block, size);
  list.AddRectFilled(corner_of(placement, {size.x, 0}), corner_of(placement, whole),
                     faded(palette::kDim, 0x38));
  list.AddRectFilled(corner_of(placement, {0, size.y}), corner_of(placement, {size.x, whole.y}),
                     faded(palette::kDim, 0x38));
  const ImVec2 from = corner_of(placement, first * block), to = corner_of(placement, end * block);
  constexpr ImU32 kEdge = faded(palette::kAccent, 0xB0);
  // Lines that nearly touch would only hide the picture.
  const glm::dvec2 apart = glm::dvec2(block) * placement.zoom();
  for (int x = first.x; x <= end.x && apart.x >= 3; ++x) {
    const float at = corner_of(placement, {x * block.x, 0}).x;
    list.AddRectFilled({at, from.y}, {at + 1, to.y}, kEdge);
  }
  for (int y = first.y; y <= end.y && apart.y >= 3; ++y) {
    const float at = corner_of(placement, {0, y * block.y}).y;
    list.AddRectFilled({from.x, at}, {to.x, at + 1}, kEdge);
  }
}

void mark_block_and_warp(ImDrawList& list, const ThreadGrid& grid, glm::ivec2 pixel) {
  const glm::ivec2 thread = pixel % grid.block, origin = pixel - thread;
  tint_threads(list, grid.placement, origin, grid.block, (thread.y * grid.block.x + thread.x) / kWarp * kWarp,
               kWarp, faded(palette::kAccent, 0x50));
  list.AddRect(corner_of(grid.placement, origin), corner_of(grid.placement, origin + grid.block),
               palette::kText, 0, 0, px(2));
}

void describe_thread(ImDrawList& list, const Overlay& overlay, int x, int y, const Area& room) {
  const Placement& placement = overlay.placement;
  const ThreadGrid grid = thread_grid_of(overlay);
  const glm::ivec2 pixel(x, y), block = grid.block, which = pixel / block, thread = pixel % block;
  const int in_block = thread.y * block.x + thread.x;
  mark_block_and_warp(list, grid, pixel);
  list.AddRectFilled(corner_of(placement, pixel), corner_of(placement, pixel + 1), palette::kRacy);
  const bool has_pixel = x < overlay.frame.size.width && y < overlay.frame.size.height;
  const std::array rows{Label("{:<9} ({}, {})", has_pixel ? "pixel" : "no pixel", x, y),
                        Label("blockIdx  ({}, {})", which.x, which.y),
                        Label("threadIdx ({}, {})", thread.x, thread.y),
                        Label("blockDim  ({}, {})", block.x, block.y),
                        Label("lane {} of warp {}", in_block % kWarp, in_block / kWarp)};
  const size_t count =
      overlay.scene.presentation.overlay == ThreadOverlay::kWarps || overlay.scene.kernel.level.empty()
          ? rows.size()
          : rows.size() - 1;
  const ImVec2 size(px(190), px(19) * static_cast<float>(count) + px(14));
  const bool is_low = ImGui::GetMousePos().y > room.max.y - 2 * size.y;
  const ImVec2 corner(room.min.x + px(12), is_low ? room.min.y + px(12) : room.max.y - size.y - px(12));
  ImDrawList& front = *ImGui::GetForegroundDrawList();
  front.AddRectFilled(corner, corner + size, palette::kControl, px(6));
  for (size_t i = 0; i < count; ++i)
    draw_text(front, corner + ImVec2(px(12), px(8) + px(19) * static_cast<float>(i)), {}, rows.at(i),
              palette::kText, Font::kCode);
}

}  // namespace pixelrace
