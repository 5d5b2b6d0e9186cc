#include "app/export/composing.hpp"

#include <algorithm>

#include "app/figures/lab/panel.hpp"
#include "app/figures/overlays.hpp"
#include "app/figures/slide.hpp"

namespace pixelrace {
namespace {

ImageRegion region_of(const Shot& shot) { return magnified_region(shot.scene.presentation, shot.frame.size); }

Image magnified(const Shot& shot) {
  return shot.scene.presentation.magnify > 1 ? magnified(shot.image, region_of(shot)) : shot.image;
}

void draw_over_image(const Shot& shot, const Area& box, const Area& caption = {}) {
  draw_overlays(*ImGui::GetBackgroundDrawList(),
                {shot.scene, shot.model.get(), shot.frame, shot.lab, {box, region_of(shot)}, false, caption});
}

void draw_panel(const Shot& shot, const Area& box) {
  Scene scene = shot.scene;
  LabResults results = shot.lab;
  draw_lab_panel({scene, results, shot.frame, false}, box);
}

void paste(const Image& part, int left, int top, Image& whole) {
  for (int y = 0; y < part.height; ++y) std::copy_n(&part.at(0, y), part.width, &whole.at(left, top + y));
}

/// Centres the image in `room`, as large as fits. It is enlarged by whole steps only.
Area fitted(Size size, const Area& room) {
  const ImVec2 own = area_of(size).size();
  float zoom = std::min(room.size().x / own.x, room.size().y / own.y);
  if (zoom > 1) zoom = std::floor(zoom);
  const ImVec2 shown(std::max(std::floor(own.x * zoom), 1.0F), std::max(std::floor(own.y * zoom), 1.0F)),
      corner = room.min +
               ImVec2(std::floor((room.size().x - shown.x) / 2), std::floor((room.size().y - shown.y) / 2));
  return {corner, corner + shown};
}

}  // namespace

Image composed(const Shot& shot, const OnUiThread& on_ui_thread, const Progress& progress, bool keeps_image) {
  Image picture = magnified(shot);
  constexpr int kLeastForAPanel = 540;
  if (keeps_image && shot.scene.panel() != LabPanel::kNone && picture.height < kLeastForAPanel) {
    const int factor =
        std::min((kLeastForAPanel + picture.height - 1) / picture.height, 1 + 4096 / picture.width);
    picture = stretched(picture, {picture.width * factor, picture.height * factor});
  }
  const Area box = area_of({picture.width, picture.height});
  const ImVec2 size = box.size();
  if (has_overlays(shot.scene, shot.frame)) {
    // The letters on a plan are as large on any paper.
    const Plan& plan = shot.scene.camera.plan;
    const float scale = std::min({size.y / 600, size.x / (plan.is_on ? 1000.0F : 640.0F),
                                  plan.is_on ? static_cast<float>(plan.dpi) / 120 : HUGE_VALF});
    draw_onto(picture, std::max(scale, 0.7F), on_ui_thread, progress, [&] { draw_over_image(shot, box); });
  }
  const LabPanel panel = shot.scene.panel();
  if (panel == LabPanel::kNone) return picture;
  const bool stands_beside = keeps_image || facts_of(panel).stands_beside;
  Image image(stands_beside ? size_beside_a_panel({picture.width, picture.height}).width : picture.width,
              picture.height);
  if (stands_beside) paste(picture, 0, 0, image);
  const Area beside{{stands_beside ? size.x : 0, 0}, area_of({image.width, image.height}).max};
  draw_onto(image, std::min(size.y / (stands_beside ? 540.0F : 400.0F), beside.size().x / 450), on_ui_thread,
            progress, [&] { draw_panel(shot, beside); });
  return image;
}

Image composed_slide(const Shot& shot, const Slide& slide, Size size, const OnUiThread& on_ui_thread,
                     const Progress& progress) {
  const SlideLayout layout = lay_out_slide(area_of(size), shot.scene, true);
  const Area box = fitted(shot.frame.size, layout.image);
  Image image(size.width, size.height, palette::kBackdrop);
  paste(stretched(magnified(shot), {static_cast<int>(box.size().x), static_cast<int>(box.size().y)}),
        static_cast<int>(box.min.x), static_cast<int>(box.min.y), image);
  draw_onto(image, slide_scale(area_of(size).size()), on_ui_thread, progress, [&] {
    draw_over_image(shot, box, layout.caption);
    draw_slide_words(slide, layout.words);
    if (!layout.panel.empty()) draw_panel(shot, layout.panel);
  });
  return image;
}

}  // namespace pixelrace
