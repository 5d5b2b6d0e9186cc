#include <algorithm>

#include "app/figures/overlays.hpp"
#include "app/figures/style/widgets.hpp"

namespace pixelrace {
namespace {

void draw_ramp(ImDrawList& list, ImVec2 at, float width, ColourMap map) {
  constexpr int kBands = 32;
  const auto colour = [&](int band) {
    return opaque(look_up(colour_map(map), static_cast<float>(band) / kBands));
  };
  const auto x = [&](int band) { return std::round(at.x + width * static_cast<float>(band) / kBands); };
  for (int band = 0; band < kBands; ++band) {
    list.AddRectFilledMultiColor({x(band), at.y + px(2)}, {x(band + 1), at.y + px(15)}, colour(band),
                                 colour(band + 1), colour(band + 1), colour(band));
  }
}

/// A plate in the image's bottom left corner, filled from the top down; or a slide's caption, filled from
/// the left.
class Card {
 public:
  Card(ImDrawList& list, const Overlay& overlay, const char* title, size_t rows,
       ImU32 colour = palette::kText)
      : list_(list), is_caption_(!overlay.caption.empty()) {
    const UsingFont in(Font::kStrong);
    const float title_width = ImGui::CalcTextSize(Typeset(title)).x;
    if (is_caption_) {
      const Area& strip = overlay.caption;
      const bool has_two_rows = rows > 0 && strip.size().y > 2 * step();
      at_ = {
          strip.min.x + px(12),
          std::round((strip.min.y + strip.max.y - ImGui::GetFontSize() - (has_two_rows ? step() : 0)) / 2)};
      list.AddText(at_, colour, Typeset(title));
      at_ = at_ + (has_two_rows ? ImVec2(0, step()) : ImVec2(title_width + px(18), 0));
      return;
    }
    const Area& image = overlay.placement.box;
    width_ = std::max(px(210), title_width);
    const ImVec2 padding(px(12), px(9)),
        size = ImVec2(width_, step() * static_cast<float>(rows + 1) - px(5)) + padding * 2;
    const ImVec2 corner(image.min.x + px(12), image.max.y - px(12) - size.y);
    list.AddRectFilled(corner, corner + size, palette::kCard, px(6));
    at_ = corner + padding;
    list.AddText(at_, colour, Typeset(title));
  }

  void ends(const char* left, const char* right, float indent = 0) {
    if (is_caption_) return append(Label("{} {}", left, right), px(10));
    at_.y += step();
    list_.AddText(at_ + ImVec2(indent, 0), palette::kText, left);
    list_.AddText(at_ + ImVec2(width_ - ImGui::CalcTextSize(right).x, 0), palette::kText, right);
  }

  void entry(Rgb colour, const char* name, const char* value) {
    if (!is_caption_) ends(name, value, px(22));
    list_.AddRectFilled(at_ + ImVec2(0, px(1)), at_ + ImVec2(px(14), px(15)), opaque(colour), px(3));
    if (!is_caption_) return;
    at_.x += px(18);
    ends(name, value);
  }

  void ramp(ColourMap map, const char* low, const char* high) {
    if (is_caption_) {
      append(low, px(6));
      draw_ramp(list_, at_, px(110), map);
      at_.x += px(116);
      return append(high, 0);
    }
    at_.y += step();
    draw_ramp(list_, at_, width_, map);
    ends(low, high);
  }

 private:
  static float step() { return px(21); }
  void append(const char* words, float gap) {
    list_.AddText(at_, palette::kText, words);
    at_.x += ImGui::CalcTextSize(words).x + gap;
  }

  ImDrawList& list_;
  bool is_caption_;
  ImVec2 at_;
  float width_ = 0;
};

void draw_race_legend(ImDrawList& list, const Overlay& overlay) {
  const Frame& frame = overlay.frame;
  const Tally& tally = frame.tally;
  const Label method("{}{}", name_of(overlay.scene.depth_test), simulated_mark(frame.simulated));
  if (overlay.scene.lab.view == LabView::kFaults) {
    Card card(list, overlay, headline_of(overlay.scene, frame), 3);
    const std::array counts{tally.lost_updates, tally.mismatches, tally.torn};
    for (size_t kind = 1; kind < kFaultNames.size(); ++kind) {
      card.entry(colour_of(static_cast<Fault>(kind)), kFaultNames[kind],
                 Label("{}", grouped(counts[kind - 1])));
    }
  } else if (overlay.scene.lab.view == LabView::kFlicker) {
    Card card(list, overlay, Label("{}: {} pixels flicker", method.c_str(), grouped(tally.flickering)), 2);
    card.ramp(kCountMap, "once", Label("in each of {} frames", grouped(frame.flicker_frames)));
  } else {
    Card card(list, overlay, "Points on each pixel", 2);
    card.ramp(kCountMap, "1", Label("{}", grouped(std::max(tally.largest_crowd, 2U))));
  }
}

void draw_class_legend(ImDrawList& list, const Overlay& overlay, const std::vector<int>& classes) {
  const float room = overlay.caption.empty() ? overlay.placement.box.size().y / px(21) - 5
                                             : overlay.caption.size().x / px(150) - 1;
  const auto fits = static_cast<size_t>(std::max(room, 1.0F));
  const size_t shown = std::min(classes.size(), fits), hidden = classes.size() - shown;
  Card card(list, overlay, "classification", shown + (hidden > 0 ? 1 : 0));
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

Label headline_of(const Scene& scene, const Frame& frame) {
  const char* mark = simulated_mark(frame.simulated);
  if (scene.draws_task()) {
    return frame.task_tally ? Label("{}{}: {} of {} results wrong", scene.kernel.task->name, mark,
                                    grouped(frame.task_tally->wrong), grouped(frame.task_tally->results))
                            : Label("{}{}", scene.kernel.task->name, mark);
  }
  if (scene.lab.view == LabView::kWipe) {
    const auto mark_of = [&](DepthTest test) { return is_racy(test) ? mark : ""; };
    return Label("left: {}{}, right: {}{}", name_of(scene.depth_test), mark_of(scene.depth_test),
                 name_of(scene.lab.wipe_with), mark_of(scene.lab.wipe_with));
  }
  return frame.checked
             ? Label("{}{}: {} wrong pixels", name_of(scene.depth_test), mark, grouped(frame.tally.wrong()))
             : Label("{}{}", name_of(scene.depth_test), mark);
}

void draw_legend(ImDrawList& list, const Overlay& overlay) {
  const Scene& scene = overlay.scene;
  const bool is_caption = !overlay.caption.empty(),
             is_plain = scene.lab.view == LabView::kImage || scene.lab.view == LabView::kWipe;
  const bool is_of_colours = scene.is_cloud() && is_plain &&
                             (!is_caption || (has_legend(scene) && scene.lab.view == LabView::kImage));
  const bool is_one_row = overlay.caption.size().y < px(42);
  const Zoomed zoomed(is_caption ? overlay.caption.size().x / px(is_plain     ? 300.0F
                                                                 : is_one_row ? 720.0F
                                                                              : 450.0F)
                                 : 1);
  if (is_caption && scene.presentation.legend == Switch::kOff) return;
  if (scene.is_cloud() && !is_plain) return draw_race_legend(list, overlay);
  const bool by_depth = scene.colouring.by == "depth";
  if (!is_of_colours || (!by_depth && overlay.model->paint.kind == Paint::Kind::kRgb)) {
    if (is_caption)
      const Card card(list, overlay, headline_of(scene, overlay.frame), 0,
                      has_faults(overlay.frame) ? palette::kRacy : palette::kAccent);
    return;
  }
  const Paint& paint = overlay.model->paint;
  if (!by_depth && paint.kind == Paint::Kind::kClasses)
    return draw_class_legend(list, overlay, paint.classes);
  const Range range = by_depth ? overlay.frame.depth_range : Range{paint.low, paint.high};
  const double span = std::fabs(range.max - range.min);
  Card card(list, overlay, by_depth ? "depth" : paint.field.c_str(), 2);
  card.ramp(scene.colouring.map, rounded_number(range.min, 10 * span), rounded_number(range.max, 10 * span));
}

}  // namespace pixelrace
