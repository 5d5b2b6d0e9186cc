#include "app/figures/overlays.hpp"

#include <algorithm>

#include "app/figures/marks.hpp"
#include "app/figures/scales.hpp"
#include "app/figures/style/widgets.hpp"

namespace pixelrace {
namespace {

void draw_wipe(ImDrawList& list, const Overlay& overlay) {
  const Area& box = overlay.placement.box;
  const Scene& scene = overlay.scene;
  const float x =
      overlay.placement.to_screen(std::round(scene.lab.wipe * overlay.frame.size.width) - 0.5, 0).x;
  list.AddRectFilled({x - px(1), box.min.y}, {x + px(1), box.max.y}, palette::kText);
  if (overlay.in_window) {
    const ImVec2 grip(x, (box.min.y + box.max.y) / 2);
    list.AddCircleFilled(grip, px(13), palette::kText);
    for (const float side : {-px(3), px(3)}) {
      list.AddTriangleFilled(grip + ImVec2(side, -side * 1.5F), grip + ImVec2(3 * side, 0),
                             grip + ImVec2(side, side * 1.5F), palette::kInk);
    }
  }
  if (scene.presentation.legend == Switch::kOff || !overlay.caption.empty()) return;
  const auto tag = [&](DepthTest test, float side) {
    const bool simulated = overlay.frame.simulated && is_racy(test);
    draw_tag(list, {x + side * px(10), box.min.y + px(12)}, {side < 0 ? 1.0F : 0.0F, 0},
             Label("{}{}", name_of(test), simulated_mark(simulated)), colour_of(test));
  };
  tag(scene.depth_test, -1);
  tag(scene.lab.wipe_with, 1);
}

void draw_axes(ImDrawList& list, const Overlay& overlay) {
  constexpr std::array kColours{opaque(0xF0736A), opaque(0x8BD17C), opaque(0x6CB2FF)};
  const Camera& camera = overlay.frame.camera;
  const ImVec2 centre = overlay.placement.box.max - ImVec2(px(50), px(50));
  std::array axes{0, 1, 2};
  std::sort(axes.begin(), axes.end(), [&](int a, int b) { return camera.forward[a] > camera.forward[b]; });
  const UsingFont in(Font::kStrong);
  for (const int axis : axes) {
    const ImVec2 tip =
        centre +
        ImVec2(static_cast<float>(camera.right[axis]), static_cast<float>(camera.down[axis])) * px(30);
    const char* name = std::array{"x", "y", "z"}[axis];
    list.AddLine(centre, tip, kColours[axis], px(2));
    list.AddCircleFilled(tip, px(9), kColours[axis]);
    list.AddText(tip - ImGui::CalcTextSize(name) * 0.5F - ImVec2(0, px(1)), palette::kInk, name);
  }
}

void mark_pixel(ImDrawList& list, const Placement& placement, int x, int y) {
  const ImVec2 centre = placement.to_screen(x, y);
  const float half = std::max(static_cast<float>(placement.zoom()) / 2 + px(2), px(6));
  list.AddRect(centre - ImVec2(half, half), centre + ImVec2(half, half), palette::kInk, 0, 0, px(5));
  list.AddRect(centre - ImVec2(half, half), centre + ImVec2(half, half), palette::kText, 0, 0, px(2));
}

/// A picture of a race that no GPU drew says so, unless another label does, or this one would fill it.
bool needs_simulated_tag(const Scene& scene, const Frame& frame) {
  return frame.simulated && has_faults(frame) && scene.presentation.legend != Switch::kOff &&
         frame.size.width >= 320 && frame.size.height >= 180 &&
         (!scene.is_cloud() || scene.lab.view == LabView::kImage);
}

}  // namespace

OverlayColours overlay_colours_for(const Overlay& overlay) {
  const Rgba ground = overlay.model != nullptr ? background_of(overlay.scene, *overlay.model) : 0;
  if ((ground & 255) + (ground >> 8 & 255) + (ground >> 16 & 255) < 3 * 150)
    return {palette::kCard, palette::kText, palette::kDim, palette::kLine};
  return {faded(opaque(kPaperWhite), 0xE6), palette::kInk, opaque(0x566070), opaque(0xC4CAD4)};
}

bool has_overlays(const Scene& scene, const Frame& frame) {
  const Presentation& shown = scene.presentation;
  if (needs_simulated_tag(scene, frame) || shows_blocks(scene)) return true;
  return scene.is_cloud() && (has_legend(scene) || shown.axes || shown.measure_from.given ||
                              shown.measure_to.given || shown.scale_bar || !shown.measurements.empty() ||
                              scene.profile.line.given || scene.camera.plan.is_on ||
                              scene.lab.view == LabView::kWipe || scene.lab.panel == LabPanel::kInspector);
}

void draw_overlays(ImDrawList& list, const Overlay& overlay) {
  const Scene& scene = overlay.scene;
  const Area& box = overlay.placement.box;
  const bool has_caption = !overlay.caption.empty(), is_explored = overlay.in_window && !has_caption;
  if (has_caption) draw_legend(list, overlay, box);
  const ImVec2 overhang =
      is_explored && !scene.is_cloud() && scene.presentation.magnify == 1 ? box.size() : ImVec2();
  list.PushClipRect(box.min, box.max + overhang, true);
  const bool is_on_photo = is_explored && scene.shows_photo();
  if (shows_blocks(scene)) draw_blocks(list, thread_grid_of(overlay));
  if (!overlay.in_window && !has_caption && needs_simulated_tag(scene, overlay.frame)) {
    const Zoomed zoomed(box.size().x / px(320));
    draw_tag(list, {box.max.x - px(8), box.min.y + px(8)}, {1, 0}, "simulated", palette::kRacy);
  }
  if (scene.is_cloud()) {
    if (scene.lab.view == LabView::kWipe) draw_wipe(list, overlay);
    const Model& model = *overlay.model;
    if (scene.profile.line.given && !scene.profile.is_on && !model.section)
      draw_profile_line(list, overlay, {scene.profile, model.survey, model.up()});
    draw_measurements(list, overlay);
    const bool is_profile = faces_profile(model, overlay.frame.camera), is_plan = scene.camera.plan.is_on;
    const Area room = is_profile ? draw_profile_axes(list, overlay)
                      : is_plan  ? draw_title_block(list, overlay)
                                 : box;
    const bool is_bare = !is_profile && !is_plan,
               has_room = scene.kernel.level.empty() && box.size().y > px(200);
    if (is_bare && overlay.frame.camera.orthographic &&
        (scene.presentation.scale_bar || (is_explored && has_room)))
      draw_scale_bar(list, overlay);
    if (scene.lab.panel == LabPanel::kInspector && overlay.lab.inspection)
      mark_pixel(list, overlay.placement, overlay.lab.inspection->x, overlay.lab.inspection->y);
    if (scene.presentation.axes || (is_explored && has_room && is_bare && !is_on_photo))
      draw_axes(list, overlay);
    if (!has_caption && !is_on_photo &&
        (has_legend(scene) || ((is_explored || is_plan) && scene.presentation.legend == Switch::kAuto)))
      draw_legend(list, overlay, room);
  }
  list.PopClipRect();
  if (is_on_photo && scene.presentation.legend != Switch::kOff) draw_legend(list, overlay, overlay.surround);
}

}  // namespace pixelrace
