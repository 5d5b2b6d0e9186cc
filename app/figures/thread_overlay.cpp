#include "app/figures/overlays.hpp"

#include "app/figures/style/widgets.hpp"

namespace pixelrace {
namespace {

constexpr int kWarp = emu::kLanes;
constexpr std::array kTints{opaque(0x3D8BFF), opaque(0xE86AC8)};

glm::ivec2 block_of(const Overlay& overlay) {
  const emu::Dimensions block = setup_of(overlay.scene, overlay.frame.size)
                                    .block_of(overlay.scene.kernel.task->definition().entries[0]);
  return {block.sides[0], block.sides[1]};
}

ImVec2 corner_of(const Placement& placement, glm::ivec2 pixel) {
  const ImVec2 at = placement.to_screen(pixel.x - 0.5, pixel.y - 0.5);
  return {std::round(at.x), std::round(at.y)};
}

/// A warp fills its block row by row, so it is a run of whole rows, with perhaps a part of one at each end.
void tint_warp(ImDrawList& list, const Placement& placement, glm::ivec2 origin, glm::ivec2 block, int warp,
               ImU32 colour) {
  const int end = std::min((warp + 1) * kWarp, block.x * block.y);
  for (int thread = warp * kWarp; thread < end;) {
    const glm::ivec2 at(thread % block.x, thread / block.x);
    const int across = std::min(block.x - at.x, end - thread),
              rows = across == block.x ? (end - thread) / block.x : 1;
    list.AddRectFilled(corner_of(placement, origin + at),
                       corner_of(placement, origin + at + glm::ivec2(across, rows)), colour);
    thread += across * rows;
  }
}

}  // namespace

void draw_blocks(ImDrawList& list, const Overlay& overlay) {
  const Placement& placement = overlay.placement;
  const ImageRegion& region = placement.region;
  const glm::ivec2 block = block_of(overlay), first = glm::ivec2(region.left, region.top) / block,
                   end = (glm::ivec2(
                              glm::ceil(glm::dvec2(region.left + region.width, region.top + region.height))) +
                          block - 1) /
                         block;
  const glm::ivec2 count = end - first;
  const int warps = (block.x * block.y + kWarp - 1) / kWarp;
  constexpr int64_t kMostWarpsTinted = 60'000;
  if (overlay.scene.presentation.overlay == ThreadOverlay::kWarps &&
      int64_t{count.x} * count.y * warps <= kMostWarpsTinted) {
    for (int index = 0; index < count.x * count.y; ++index) {
      const glm::ivec2 origin = (first + glm::ivec2(index % count.x, index / count.x)) * block;
      for (int warp = 0; warp < warps; ++warp)
        tint_warp(list, placement, origin, block, warp, kTints.at(warp % 2) & 0x55FFFFFFU);
    }
  }
  const ImVec2 from = corner_of(placement, first * block), to = corner_of(placement, end * block);
  constexpr ImU32 kEdge = palette::kAccent & 0xB0FFFFFFU;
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

void describe_thread(ImDrawList& list, const Overlay& overlay, int x, int y) {
  const Placement& placement = overlay.placement;
  const glm::ivec2 pixel(x, y), block = block_of(overlay), which = pixel / block, thread = pixel % block;
  const int in_block = thread.y * block.x + thread.x;
  tint_warp(list, placement, which * block, block, in_block / kWarp, palette::kAccent & 0x50FFFFFFU);
  list.AddRect(corner_of(placement, which * block), corner_of(placement, (which + 1) * block), palette::kText,
               0, 0, px(2));
  list.AddRectFilled(corner_of(placement, pixel), corner_of(placement, pixel + 1), palette::kRacy);
  ImGui::BeginTooltip();
  const auto row = [](const char* name, const char* value) {
    text(name, palette::kDim);
    ImGui::SameLine(px(96));
    text(value);
  };
  row("pixel", Label("{}, {}", x, y));
  row("blockIdx", Label("{}, {}", which.x, which.y));
  row("threadIdx", Label("{}, {}", thread.x, thread.y));
  row("blockDim", Label("{}, {}", block.x, block.y));
  row("lane", Label("{} of warp {}", in_block % kWarp, in_block / kWarp));
  ImGui::EndTooltip();
}

}  // namespace pixelrace
