#include <algorithm>

#include "app/figures/overlays.hpp"
#include "app/figures/style/widgets.hpp"

namespace pixelrace {
namespace {

/// A plate in the image's bottom left corner, filled from the top down.
class Card {
 public:
  Card(ImDrawList& list, const Area& image, const char* title, size_t rows) : list_(list) {
    const UsingFont in(Font::kStrong);
    width_ = std::max(px(210), ImGui::CalcTextSize(Typeset(title)).x);
    const ImVec2 padding(px(12), px(9)),
        size = ImVec2(width_, step() * static_cast<float>(rows + 1) - px(5)) + padding * 2;
    const ImVec2 corner(image.min.x + px(12), image.max.y - px(12) - size.y);
    list.AddRectFilled(corner, corner + size, palette::kCard, px(6));
    at_ = corner + padding;
    list.AddText(at_, palette::kText, Typeset(title));
  }

  void ends(const char* left, const char* right, float indent = 0) {
    at_.y += step();
    list_.AddText(at_ + ImVec2(indent, 0), palette::kText, left);
    list_.AddText(at_ + ImVec2(width_ - ImGui::CalcTextSize(right).x, 0), palette::kText, right);
  }

  void entry(Rgb colour, const char* name, const char* value) {
    ends(name, value, px(22));
    list_.AddRectFilled(at_ + ImVec2(0, px(1)), at_ + ImVec2(px(14), px(15)), opaque(colour), px(3));
  }

  void ramp(ColourMap map) {
    at_.y += step();
    constexpr int kBands = 32;
    const auto colour = [&](int band) {
      return opaque(look_up(colour_map(map), static_cast<float>(band) / kBands));
    };
    const auto x = [&](int band) { return std::round(at_.x + width_ * static_cast<float>(band) / kBands); };
    for (int band = 0; band < kBands; ++band) {
      list_.AddRectFilledMultiColor({x(band), at_.y + px(2)}, {x(band + 1), at_.y + px(15)}, colour(band),
                                    colour(band + 1), colour(band + 1), colour(band));
    }
  }

 private:
  static float step() { return px(21); }

  ImDrawList& list_;
  ImVec2 at_;
  float width_;
};

void draw_race_legend(ImDrawList& list, const Overlay& overlay) {
  const Frame& frame = overlay.frame;
  const Tally& tally = frame.tally;
  const Area& box = overlay.placement.box;
  const Label method("{}{}", name_of(overlay.scene.depth_test), simulated_mark(frame.simulated));
  if (overlay.scene.lab.view == LabView::kFaults) {
    Card card(list, box, Label("{}: {} wrong pixels", method.c_str(), grouped(tally.wrong())), 3);
    const std::array counts{tally.lost_updates, tally.mismatches, tally.torn};
    for (size_t kind = 1; kind < kFaultNames.size(); ++kind) {
      card.entry(colour_of(static_cast<Fault>(kind)), kFaultNames[kind],
                 Label("{}", grouped(counts[kind - 1])));
    }
  } else if (overlay.scene.lab.view == LabView::kFlicker) {
    Card card(list, box, Label("{}: {} pixels flicker", method.c_str(), grouped(tally.flickering)), 2);
    card.ramp(kCountMap);
    card.ends("once", Label("in each of {} frames", grouped(frame.flicker_frames)));
  } else {
    Card card(list, box, "Points on each pixel", 2);
    card.ramp(kCountMap);
    card.ends("1", Label("{}", grouped(std::max(tally.largest_crowd, 2U))));
  }
}

void draw_class_legend(ImDrawList& list, const Area& box, const std::vector<int>& classes) {
  const auto fits = static_cast<size_t>(std::max(box.size().y / px(21) - 5, 1.0F));
  const size_t shown = std::min(classes.size(), fits), hidden = classes.size() - shown;
  Card card(list, box, "classification", shown + (hidden > 0 ? 1 : 0));
  for (const int code : std::span(classes).first(shown)) {
    card.entry(class_colour(code), class_name(code) != nullptr ? class_name(code) : "class",
               Label("{}", code));
  }
  if (hidden > 0) card.ends(Label("and {} more", hidden), "");
}

}  // namespace

bool has_legend(const Scene& scene) {
  if (scene.presentation.legend != Switch::kAuto) return scene.presentation.legend == Switch::kOn;
  return scene.lab.view != LabView::kImage || (scene.colouring.by != "auto" && scene.colouring.by != "rgb");
}

void draw_legend(ImDrawList& list, const Overlay& overlay) {
  const Scene& scene = overlay.scene;
  if (scene.lab.view != LabView::kImage && scene.lab.view != LabView::kWipe)
    return draw_race_legend(list, overlay);
  const Paint& paint = overlay.model.paint;
  const bool by_depth = scene.colouring.by == "depth";
  if (!by_depth && paint.kind == Paint::Kind::kRgb) return;
  if (!by_depth && paint.kind == Paint::Kind::kClasses)
    return draw_class_legend(list, overlay.placement.box, paint.classes);
  const Range range = by_depth ? overlay.frame.depth_range : Range{paint.low, paint.high};
  const double span = std::fabs(range.max - range.min);
  Card card(list, overlay.placement.box, by_depth ? "depth" : paint.field.c_str(), 2);
  card.ramp(scene.colouring.map);
  card.ends(rounded_number(range.min, 10 * span), rounded_number(range.max, 10 * span));
}

}  // namespace pixelrace
