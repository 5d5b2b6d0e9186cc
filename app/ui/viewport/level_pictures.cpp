#include "app/ui/viewport/level_pictures.hpp"

#include "app/figures/resampling.hpp"
#include "render/core/round_numbers.hpp"

namespace pixelrace {
namespace {

float caption_height() { return px(26); }

Area below_caption(const Scene& scene, const Area& room) {
  return inside_axes(scene, {room.min + ImVec2(px(8), caption_height()), room.max - ImVec2(px(8), px(6))});
}

}  // namespace

Area inside_axes(const Scene& scene, const Area& room) {
  if (!scene.draws_task() || scene.kernel.task->definition().axes.empty()) return room;
  return {room.min + ImVec2(px(58), 0), room.max - ImVec2(px(6), px(38))};
}

LevelSlots lay_out_level(const Scene& scene, const Area& area) {
  const ImVec2 middle(std::round(area.centre().x), std::round(area.centre().y));
  const bool is_wide = area.size().x > 1.4F * area.size().y;
  return {
      below_caption(scene, {area.min, is_wide ? ImVec2(middle.x, area.max.y) : ImVec2(area.max.x, middle.y)}),
      below_caption(scene,
                    {is_wide ? ImVec2(middle.x, area.min.y) : ImVec2(area.min.x, middle.y), area.max})};
}

Area fitted_picture(Size size, const Area& room, bool fills) {
  const ImVec2 pixels = room.size() * density(),
               image(static_cast<float>(size.width), static_cast<float>(size.height));
  float zoom = std::min(pixels.x / image.x, pixels.y / image.y);
  // Whole steps keep all pixels one size.
  if (const float whole = std::floor(zoom + 0.001F); whole >= 1 && (!fills || whole > 0.7F * zoom))
    zoom = whole;
  const ImVec2 margin = (pixels - image * zoom) * 0.5F,
               corner = room.min +
                        ImVec2(std::floor(margin.x + 0.4F), std::floor(margin.y + 0.4F)) * (1 / density());
  return {corner, corner + image * (zoom / density())};
}

void draw_task_axes(ImDrawList& list, const Scene& scene, const Frame& frame, const Area& box) {
  const std::vector<TaskAxis>& axes = scene.kernel.task->definition().axes;
  const auto [across, up] = frame.ends_of_axes;
  if (!scene.draws_task() || axes.empty() || scene.presentation.magnify > 1 || !std::isnormal(across) ||
      !std::isnormal(up) || across < 0 || up < 0)
    return;
  list.AddLine({box.min.x - 1, box.min.y}, {box.min.x - 1, box.max.y}, palette::kDim);
  list.AddLine({box.min.x - 1, box.max.y}, box.max, palette::kDim);
  for_each_tick(0, across, box.size().x / px(60), [&](double value, double step) {
    const ImVec2 at(std::round(box.min.x + box.size().x * static_cast<float>(value) / across), box.max.y);
    list.AddLine(at, at + ImVec2(0, px(4)), palette::kDim);
    draw_text(list, at + ImVec2(0, px(5)), {at.x > box.max.x - px(20) ? 0.8F : 0.5F, 0},
              rounded_number(value, step), palette::kDim);
  });
  for_each_tick(0, up, box.size().y / px(45), [&](double value, double step) {
    const ImVec2 at(box.min.x - 1, std::round(box.max.y - box.size().y * static_cast<float>(value) / up));
    if (at.y < box.min.y + px(22)) return;
    list.AddLine(at, at - ImVec2(px(4), 0), palette::kDim);
    draw_text(list, at - ImVec2(px(7), 0), {1, 0.5F}, rounded_number(value, step), palette::kDim, Font::kBody,
              px(54));
  });
  draw_text(list, {box.centre().x, box.max.y + px(21)}, {0.5F, 0}, axes[0].label.c_str(), palette::kText);
  draw_text(list, box.min - ImVec2(px(8), 0), {1, 0}, axes[1].label.c_str(), palette::kText, Font::kBody,
            px(54));
}

void TargetView::draw(const Ui& ui, const Area& slot, const Area& yours, Size covered) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const auto caption = [&](const Area& box, const char* words) {
    draw_text(list, box.min - ImVec2(0, px(4)), {0, 1}, words, palette::kDim, Font::kStrong);
    list.AddRect(box.min - ImVec2(1, 1), box.max + ImVec2(1, 1), palette::kLine);
  };
  caption(yours, "Yours");
  const std::shared_ptr<const Image>& target = ui.stage.lab.target;
  if (target == nullptr) return;
  if (std::exchange(uploaded_, target) != target)
    texture_.upload(*target, 0, 0, target->width, target->height);
  const ImVec2 corner = fitted_picture(covered, slot, ui.scene.draws_task()).min;
  const Area box{corner, corner + yours.size()};
  const ImageRegion part = magnified_region(ui.scene.presentation, {target->width, target->height});
  const auto share = [&](double x, double y) {
    return ImVec2(static_cast<float>(x / target->width), static_cast<float>(y / target->height));
  };
  list.AddImage(texture_.id(), box.min, box.max, share(part.left, part.top),
                share(part.left + part.width, part.top + part.height));
  caption(box, "The target");
  draw_task_axes(list, ui.stage.scene(), ui.stage.frame(), box);
}

}  // namespace pixelrace
