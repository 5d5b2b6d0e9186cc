#include "app/ui/viewport/hover_card.hpp"

#include "app/figures/style/widgets.hpp"
#include "cuda/base/error.hpp"
#include "render/core/colour_maps.hpp"
#include "render/model/fields.hpp"

namespace pixelrace {

HoverCard::HoverCard(const Cloud& cloud, PointId point)
    : position_(cloud.position(point)), fields_(cloud.fields) {
  constexpr size_t kMostFields = 16;
  if (cloud.has_colour) colour_ = cloud.own_colour(point);
  fields_.resize(std::min(fields_.size(), kMostFields));
  more_fields_ = cloud.fields.size() - fields_.size();
  try {
    values_ = values_at(cloud, {&point, 1}, fields_)[0];
  } catch (const Error& error) {
    problem_ = error.what();
  }
}

void HoverCard::draw() const {
  ImGui::BeginTooltip();
  if (ImGui::BeginTable("point", 2, ImGuiTableFlags_SizingFixedFit)) {
    const auto name = [](const char* words) {
      ImGui::TableNextColumn();
      text(words, palette::kDim);
      ImGui::TableNextColumn();
    };
    for (int axis = 0; axis < 3; ++axis) {
      name(std::array{"x", "y", "z"}[axis]);
      text(file_number(position_[axis]));
    }
    if (colour_) {
      const Rgb colour = *colour_;
      name("colour");
      swatch(colour);
      text(Label("{}, {}, {}", red(colour), green(colour), blue(colour)));
    }
    for (size_t i = 0; i < values_.size(); ++i) {
      const double value = values_[i];
      const char* meaning = fields_[i] == "classification" && std::fabs(value) < 256
                                ? class_name(static_cast<int>(value))
                                : nullptr;
      name(fields_[i].c_str());
      text(std::isnan(value)    ? Label("none")
           : meaning != nullptr ? Label("{}, {}", value, meaning)
                                : file_number(value));
    }
    if (more_fields_ > 0) name(Label("and {} more", more_fields_));
    ImGui::EndTable();
  }
  if (!problem_.empty()) {
    ImGui::PushTextWrapPos(px(280));
    text(problem_.c_str(), palette::kRacy);
    ImGui::PopTextWrapPos();
  }
  ImGui::EndTooltip();
}

}  // namespace pixelrace
