#include "app/ui/viewport/hover_card.hpp"

#include "app/figures/style/widgets.hpp"

namespace pixelrace {

void draw_hover_card(const Model& model, size_t point) {
  constexpr size_t kMostAttributes = 16;
  const PointCloud& cloud = *model.cloud;
  ImGui::BeginTooltip();
  if (ImGui::BeginTable("point", 2, ImGuiTableFlags_SizingFixedFit)) {
    const auto name = [](const char* words) {
      ImGui::TableNextColumn();
      text(words, palette::kDim);
      ImGui::TableNextColumn();
    };
    for (int axis = 0; axis < 3; ++axis) {
      name(std::array{"x", "y", "z"}[axis]);
      text(file_number(cloud.position(point)[axis]));
    }
    if (cloud.has_colour) {
      const Rgb colour = cloud.points[point].colour;
      name("colour");
      swatch(colour);
      text(Label("{}, {}, {}", red(colour), green(colour), blue(colour)));
    }
    for (const Attribute& attribute :
         std::span(cloud.attributes).first(std::min(cloud.attributes.size(), kMostAttributes))) {
      const double value = attribute[point];
      const char* meaning = attribute.name == "classification" && std::fabs(value) < 256
                                ? class_name(static_cast<int>(value))
                                : nullptr;
      name(attribute.name.c_str());
      text(std::isnan(value)    ? Label("none")
           : meaning != nullptr ? Label("{}, {}", value, meaning)
                                : file_number(value));
    }
    if (cloud.attributes.size() > kMostAttributes)
      name(Label("and {} more", cloud.attributes.size() - kMostAttributes));
    ImGui::EndTable();
  }
  ImGui::EndTooltip();
}

}  // namespace pixelrace
