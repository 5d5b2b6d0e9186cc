#include <algorithm>

#include "app/figures/overlays.hpp"
#include "app/figures/style/widgets.hpp"
#include "app/state/filter_edits.hpp"
#include "render/core/round_numbers.hpp"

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
  Card(ImDrawList& list, const Overlay& overlay, const Area& room, const char* title, size_t rows,
       ImU32 colour = palette::kText, float least_width = px(210))
      : list_(list),
        is_caption_(!overlay.caption.empty()),
        inks_(is_caption_ ? OverlayColours{0, palette::kText, palette::kDim, palette::kLine}
                          : overlay_colours_for(overlay)) {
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
    width_ = std::max(least_width, title_width);
    const ImVec2 padding(px(12), px(9)),
        size = ImVec2(width_, step() * static_cast<float>(rows + 1) - px(5)) + padding * 2;
    const ImVec2 corner(room.min.x + px(12), room.max.y - px(12) - size.y);
    list.AddRectFilled(corner, corner + size, inks_.plate, px(6));
    if (inks_.plate != palette::kCard) list.AddRect(corner, corner + size, inks_.line, px(6));
    at_ = corner + padding;
    list.AddText(at_, inks_.text, Typeset(title));
  }

  void ends(const char* left, const char* right, float indent = 0) {
    if (is_caption_) return append(Label("{} {}", left, right), px(10));
    at_.y += step();
    list_.AddText(at_ + ImVec2(indent, 0), inks_.text, left);
    list_.AddText(at_ + ImVec2(width_ - ImGui::CalcTextSize(right).x, 0), inks_.text, right);
  }

  void entry(Rgb colour, const char* name, const char* value) {
    if (!is_caption_) ends(name, value, px(22));
    list_.AddRectFilled(at_ + ImVec2(0, px(1)), at_ + ImVec2(px(14), px(15)), opaque(colour), px(3));
    if (!is_caption_) return;
    at_.x += px(18);
    ends(name, value);
  }

  /// With `action`, that stands in place of the count while the pointer is on the row.
  LegendRow category(Rgb colour, const char* name, uint64_t count, bool is_shown, const char* action) {
    if (is_caption_) {
      entry(colour, name, "");
      return LegendRow();
    }
    at_.y += step();
    const Area row{at_ - ImVec2(px(6), px(2)), at_ + ImVec2(width_ + px(6), step() - px(2))},
        only{{row.max.x - px(48), row.min.y}, row.max};
    const bool is_hovered =
        action != nullptr && ImGui::IsWindowHovered() && row.contains(ImGui::GetMousePos());
    if (is_hovered) list_.AddRectFilled(row.min, row.max, inks_.line, px(4));
    if (is_hovered) list_.AddRectFilled(only.min, only.max, palette::kSelected, px(4));
    const Area swatch{at_ + ImVec2(0, px(1)), at_ + ImVec2(px(14), px(15))};
    is_shown ? list_.AddRectFilled(swatch.min, swatch.max, opaque(colour), px(3))
             : list_.AddRect(swatch.min, swatch.max, opaque(colour), px(3), 0, px(1));
    list_.AddText(at_ + ImVec2(px(22), 0), is_shown ? inks_.text : inks_.dim, name);
    const Label right = is_hovered ? Label("{}", action) : Label("{}", grouped(count));
    list_.AddText(at_ + ImVec2(width_ - ImGui::CalcTextSize(right).x - (is_hovered ? px(4) : 0), 0),
                  is_hovered ? palette::kText : inks_.dim, right);
    return {0, row, only};
  }

  /// Labels the round values between the ends too, where there is room.
  void ramp(ColourMap map, const Range& range) {
    const double span = std::fabs(range.max - range.min);
    const Label low = rounded_number(range.min, 10 * span), high = rounded_number(range.max, 10 * span);
    ramp(map, low, high);
    if (is_caption_) return;
    float free_from = ImGui::CalcTextSize(low).x + px(7),
          free_to = width_ - ImGui::CalcTextSize(high).x - px(7);
    const bool are_whole =
        range.min == std::floor(range.min) && range.max == std::floor(range.max) && span > 1;
    for_each_tick(std::min(range.min, range.max), std::max(range.min, range.max),
                  are_whole ? std::min(span, 7.0) : 7, [&](double value, double tick) {
                    const float x = std::round(
                        width_ * static_cast<float>((value - range.min) / (range.max - range.min)));
                    const Label label = rounded_number(value, tick);
                    const float half = std::round(ImGui::CalcTextSize(label).x / 2);
                    if (x - half < free_from || x + half > free_to) return;
                    list_.AddRectFilled(at_ + ImVec2(x, -px(6)), at_ + ImVec2(x + px(1), -px(1)), inks_.text);
                    list_.AddText(at_ + ImVec2(x - half, 0), inks_.text, label);
                    range.max > range.min ? free_from = x + half + px(7) : free_to = x - half - px(7);
                  });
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
  OverlayColours inks_;
  ImVec2 at_;
  float width_ = 0;
};

void draw_race_legend(ImDrawList& list, const Overlay& overlay, const Area& room) {
  const Frame& frame = overlay.frame;
  const Tally& tally = frame.tally;
  const Label method("{}{}", name_of(overlay.scene.depth_test), simulated_mark(frame.simulated));
  if (overlay.scene.lab.view == LabView::kFaults) {
    Card card(list, overlay, room, headline_of(overlay.scene, frame), 3);
    const std::array counts{tally.lost_updates, tally.mismatches, tally.torn};
    for (size_t kind = 1; kind < kFaultNames.size(); ++kind) {
      card.entry(colour_of(static_cast<Fault>(kind)), kFaultNames[kind],
                 Label("{}", grouped(counts[kind - 1])));
    }
  } else if (overlay.scene.lab.view == LabView::kFlicker) {
    Card card(list, overlay, room, Label("{}: {} pixels flicker", method.c_str(), grouped(tally.flickering)),
              2);
    card.ramp(kCountMap, "once", Label("in each of {} frames", grouped(frame.flicker_frames)));
  } else {
    Card card(list, overlay, room, "Points on each pixel", 2);
    card.ramp(kCountMap, "1", Label("{}", grouped(std::max(tally.largest_crowd, 2U))));
  }
}

void draw_class_legend(ImDrawList& list, const Overlay& overlay, const Area& room, const Model& model) {
  const Paint& paint = model.paint;
  const CategoryList classes{*model.cloud, paint.field, paint.categories};
  const Filtering& filtering = model.request.filtering;
  // In a picture, a hidden class would only take room.
  std::vector<Category> listed = paint.categories;
  if (!overlay.in_window)
    std::erase_if(listed, [&](const Category& one) { return !classes.is_shown(filtering, one.code); });
  const float rows =
      overlay.caption.empty() ? room.size().y / px(21) - 5 : overlay.caption.size().x / px(150) - 1;
  const size_t shown = std::min(listed.size(), static_cast<size_t>(std::max(rows, 1.0F))),
               more = listed.size() - shown;
  float width = 0;
  for (const Category& one : std::span(listed).first(shown))
    width = std::max(width, ImGui::CalcTextSize(Label("{}{}", category_label(paint.field, one.code).c_str(),
                                                      grouped(one.count)))
                                .x);
  Card card(list, overlay, room, paint.field.c_str(), shown + (more > 0 ? 1 : 0), palette::kText,
            std::max(width + px(48), px(150)));
  for (const auto& [code, count] : std::span(listed).first(shown)) {
    const char* action = overlay.legend_rows == nullptr      ? nullptr
                         : classes.is_alone(filtering, code) ? "all"
                                                             : "only";
    LegendRow row = card.category(look_up_class(paint.map, code), category_label(paint.field, code), count,
                                  classes.is_shown(filtering, code), action);
    row.code = code;
    if (overlay.legend_rows != nullptr) overlay.legend_rows->push_back(row);
  }
  if (more > 0) card.ends(Label("and {} more", more), "");
}

Label title_of_ramp(const Model& model, bool by_depth) {
  const Paint& paint = model.paint;
  if (by_depth) return name_with_unit("depth", model.survey.unit);
  if (paint.kind == Paint::Kind::kHeight) return name_with_unit("height", model.survey.unit_along(paint.up));
  return Label("{}{}", paint.field,
               paint.field == "scan_angle" ? " (°)"
               : paint.field == "gps_time" ? " (s)"
                                           : "");
}

}  // namespace

bool has_legend(const Scene& scene) {
  if (scene.presentation.legend != Switch::kAuto) return scene.presentation.legend == Switch::kOn;
  return scene.lab.view != LabView::kImage || (scene.colouring.by != "auto" && scene.colouring.by != "rgb");
}

Label headline_of(const Scene& scene, const Frame& frame) {
  const char* mark = simulated_mark(frame.simulated);
  if (scene.draws_task()) {
    return frame.task_tally ? Label("{}{}: {} of {} results wrong", scene.kernel.task->name(), mark,
                                    grouped(frame.task_tally->wrong), grouped(frame.task_tally->results))
                            : Label("{}{}", scene.kernel.task->name(), mark);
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

void draw_legend(ImDrawList& list, const Overlay& overlay, const Area& room) {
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
  if (scene.is_cloud() && !is_plain) return draw_race_legend(list, overlay, room);
  const bool by_depth = scene.colours_by_depth();
  if (!is_of_colours || (!by_depth && overlay.model->paint.kind == Paint::Kind::kRgb)) {
    if (is_caption)
      const Card card(list, overlay, room, headline_of(scene, overlay.frame), 0,
                      has_faults(overlay.frame) ? palette::kRacy : palette::kAccent);
    return;
  }
  const Paint& paint = overlay.model->paint;
  if (!by_depth && paint.kind == Paint::Kind::kClasses)
    return draw_class_legend(list, overlay, room, *overlay.model);
  Card card(list, overlay, room, title_of_ramp(*overlay.model, by_depth), 2, palette::kText, px(240));
  card.ramp(scene.colouring.map, by_depth ? overlay.frame.depth_range : Range{paint.low, paint.high});
}

}  // namespace pixelrace
