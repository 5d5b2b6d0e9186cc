#include "app/figures/buffers/figure.hpp"
#include "app/figures/style/widgets.hpp"
#include "render/core/round_numbers.hpp"

namespace pixelrace {
namespace {

class BufferPlot {
 public:
  BufferPlot(ImDrawList& list, const ArrayPicture& picture, const PlotPlacement& plot)
      : list_(list), picture_(picture), plot_(plot) {
    // Bars stand on 0, unless that would hide their differences.
    if (low_ > 0 && low_ < high_ / 2) low_ = 0;
    const double margin = (high_ - low_) / 12;
    low_ -= low_ == 0 ? 0 : margin;
    high_ += margin;
  }

  void draw_axes() const {
    list_.AddLine({box_.min.x - 1, box_.min.y}, {box_.min.x - 1, box_.max.y}, palette::kHovered);
    list_.AddLine({box_.min.x - 1, box_.max.y}, box_.max, palette::kHovered);
    for_each_tick(low_, high_, box_.size().y / px(50), [&](double value, double step) {
      list_.AddLine({box_.min.x, y_of(value)}, {box_.max.x, y_of(value)}, faded(palette::kLine, 0x90));
      draw_text(list_, {box_.min.x - px(6), y_of(value)}, {1, 0.5F}, rounded_number(value, step),
                palette::kDim, Font::kBody, px(52));
    });
    for_each_tick(plot_.first - 0.5, plot_.first + plot_.count - 0.5,
                  std::min<double>(box_.size().x / px(80), plot_.count), [&](double value, double /*step*/) {
                    if (value == std::floor(value) && value >= static_cast<double>(picture_.extent.left) &&
                        value < static_cast<double>(picture_.extent.right))
                      draw_text(list_, {plot_.x_of(value + 0.5), box_.max.y + px(4)}, {0.5F, 0},
                                Label("{:.0f}", value + 0.0), palette::kDim);
                  });
  }

  /// A column is one element or, where those are narrower than a pixel, all that share one.
  void draw_columns() const {
    const auto step = static_cast<int64_t>(std::ceil(plot_.count / box_.size().x));
    for (size_t channel = 0; channel < picture_.spans.size(); ++channel) {
      std::optional<ValueSpan> before;
      for (auto first = static_cast<int64_t>(std::floor(plot_.first / static_cast<double>(step))) * step;
           static_cast<double>(first) < plot_.first + plot_.count; first += step) {
        const ValueSpan span = picture_.span_of(channel, first, first + step);
        const float left = plot_.x_of(static_cast<double>(first)),
                    right = plot_.x_of(static_cast<double>(first + step));
        if (span.fault != BufferFault::kNone && channel == 0) draw_fault(span, left, right);
        if (span.low <= span.high)
          right - left < px(5) ? draw_line(span, before.value_or(span), left, right, channel)
                               : draw_bar(span, left, right, channel);
        before = span.low <= span.high ? std::optional(span) : std::nullopt;
      }
    }
  }

 private:
  float y_of(double value) const {
    return box_.max.y -
           static_cast<float>(clamped((value - low_) / (high_ - low_), 0.0, 1.0)) * box_.size().y;
  }

  void draw_fault(const ValueSpan& span, float left, float right) const {
    const ImU32 colour = faded(opaque(facts_of(span.fault).colour), span.is_selected ? 0xFF : 0x80);
    const bool is_wild = span.fault == BufferFault::kOutside;
    right = is_wild ? std::max(right, left + px(3)) : right;
    list_.AddRectFilled({left, box_.min.y}, {right, box_.max.y},
                        faded(colour, !span.is_selected ? 0x18
                                      : is_wild         ? 0xC0
                                                        : 0x48));
    list_.AddRectFilled({left, box_.min.y}, {std::max(right, left + px(2)), box_.min.y + px(6)}, colour);
  }

  void draw_line(const ValueSpan& span, const ValueSpan& before, float left, float right,
                 size_t channel) const {
    list_.AddRectFilled({left, y_of(std::max(span.high, before.low)) - 1},
                        {right, y_of(std::min(span.low, before.high)) + 1}, kChannelColours.at(channel));
  }

  void draw_bar(const ValueSpan& span, float left, float right, size_t channel) const {
    const float gap = std::max((right - left) / 8, 1.0F),
                width = (right - left - 2 * gap) / static_cast<float>(picture_.spans.size()),
                from = left + gap + width * static_cast<float>(channel), top = y_of(span.high),
                base = y_of(0);
    const ImU32 colour = span.is_selected ? opaque(facts_of(span.fault).colour) : kChannelColours.at(channel);
    list_.AddRectFilled({from, std::min(top, base) - 1}, {from + width, std::max(top, base)}, colour);
    if (width + gap > px(22))
      draw_text(list_, {from + width / 2, std::max(std::min(top, base) - px(3), box_.min.y + px(24))},
                {0.5F, 1}, short_number(span.high, picture_.view.layout().type_of(channel)), palette::kText,
                Font::kCode, width + gap);
  }

  ImDrawList& list_;
  const ArrayPicture& picture_;
  const PlotPlacement& plot_;
  const Area& box_ = plot_.box;
  double low_ = picture_.low, high_ = picture_.high;
};

}  // namespace

Area inside_plot_axes(const Area& room) {
  return {room.min + ImVec2(px(58), px(4)), room.max - ImVec2(px(16), px(24))};
}

void draw_buffer_plot(ImDrawList& list, const ArrayPicture& picture, const PlotPlacement& plot) {
  const BufferPlot figure(list, picture, plot);
  figure.draw_axes();
  list.PushClipRect(plot.box.min, plot.box.max, true);
  for (const size_t edge : {size_t{0}, picture.view.width()}) {
    const float x = plot.x_of(static_cast<double>(edge));
    if (!picture.outside.empty()) list.AddLine({x, plot.box.min.y}, {x, plot.box.max.y}, palette::kDim);
  }
  figure.draw_columns();
  list.PopClipRect();
}

void draw_blocks(ImDrawList& list, const PlotPlacement& plot, int block, ThreadOverlay overlay) {
  const double width = plot.box.size().x / plot.count;
  for (auto start = static_cast<int64_t>(std::max(plot.first, 0.0)) / block * block;
       static_cast<double>(start) < plot.first + plot.count && block * width >= 3; start += block) {
    const auto x_of = [&](int thread) { return plot.x_of(static_cast<double>(start + thread)); };
    for (int warp = emu::kLanes; overlay == ThreadOverlay::kWarps && warp < block; warp += 2 * emu::kLanes)
      list.AddRectFilled({x_of(warp), plot.box.min.y},
                         {x_of(std::min(warp + emu::kLanes, block)), plot.box.max.y},
                         faded(palette::kText, 0x14));
    list.AddLine({x_of(0), plot.box.min.y}, {x_of(0), plot.box.max.y}, faded(palette::kAccent, 0xB0));
  }
}

}  // namespace pixelrace
