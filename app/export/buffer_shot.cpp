#include "app/export/buffer_shot.hpp"

#include "app/figures/buffers/figure.hpp"
#include "app/figures/style/widgets.hpp"

namespace pixelrace {

Image composed(const ArrayPicture& picture, const std::string& name, const OnUiThread& on_ui_thread,
               const Progress& progress) {
  constexpr int kUsualSide = 800, kMargin = 12, kHeading = 76;
  const ElementBox& extent = picture.extent;
  const Image* pixels =
      picture.view.has_rows()
          ? &*std::ranges::find_if(
                picture.levels,
                [](const Image& level) { return std::max(level.width, level.height) <= kMaxImageSide / 2; })
          : nullptr;
  const int zoom = pixels != nullptr ? std::max(kUsualSide / std::max(pixels->width, pixels->height), 1) : 1;
  const Size size = pixels != nullptr ? Size{pixels->width * zoom, pixels->height * zoom}
                                      : Size{kUsualSide, kUsualSide / 2};
  const int scale = std::max(size.width / kUsualSide, 1), left = kMargin * scale, top = kHeading * scale;
  Image image(std::max(size.width, kUsualSide * 3 / 4) + 2 * left, size.height + top + left,
              palette::kBackdrop);
  for (int y = 0; pixels != nullptr && y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (const Rgba pixel = pixels->at(x / zoom, y / zoom); pixel != 0) image.at(left + x, top + y) = pixel;
    }
  }
  draw_onto(image, static_cast<float>(scale), on_ui_thread, progress, [&] {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const ImVec2 corner(px(kMargin), px(kHeading));
    const Area box{corner, corner + ImVec2(static_cast<float>(size.width), static_cast<float>(size.height))};
    const auto across = static_cast<double>(extent.right - extent.left),
               down = static_cast<double>(extent.bottom - extent.top);
    draw_text(list, {corner.x, px(8)}, {}, Label("{}: {}", name, shape_in_words(picture.view).c_str()),
              palette::kText, Font::kStrong);
    draw_buffer_legend(list, picture, {corner.x, px(30)}, static_cast<float>(image.width) - 2 * corner.x);
    pixels != nullptr
        ? draw_over_buffer(list, picture, {box, {0, static_cast<double>(extent.top), across, down}})
        : draw_buffer_plot(list, picture, {inside_plot_axes(box), static_cast<double>(extent.left), across});
  });
  return image;
}

}  // namespace pixelrace
