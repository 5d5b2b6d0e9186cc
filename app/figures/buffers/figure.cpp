#include "app/figures/buffers/figure.hpp"

#include "app/figures/style/widgets.hpp"

namespace pixelrace {
namespace {

Area box_of_elements(const Placement& placement, const ElementBox& box) {
  return {placement.to_screen(static_cast<double>(box.left) - 0.5, static_cast<double>(box.top) - 0.5),
          placement.to_screen(static_cast<double>(box.right) - 0.5, static_cast<double>(box.bottom) - 0.5)};
}

void draw_numbers(ImDrawList& list, const ArrayPicture& picture, const Placement& placement) {
  const RecordedView& view = picture.view;
  const auto side = static_cast<float>(placement.zoom());
  const size_t channels = std::min<size_t>(view.layout().channels, 4);
  const float line = px(14);
  if (side < std::max(px(view.layout().type.bytes == 1 ? 24 : 40), line * static_cast<float>(channels)))
    return;
  const ImageRegion& region = placement.region;
  for (auto y = static_cast<int64_t>(region.top); static_cast<double>(y) < region.top + region.height; ++y) {
    for (auto x = static_cast<int64_t>(region.left); static_cast<double>(x) < region.left + region.width;
         ++x) {
      const std::optional<size_t> offset = view.offset_of(x, y);
      if (!offset) continue;
      const Area box = box_of_elements(placement, {x, y, x + 1, y + 1});
      list.AddRect(box.min, box.max + ImVec2(1, 1), faded(palette::kDim, 0x50));
      if (view.fault_at(*offset) == BufferFault::kNeverWritten) continue;
      const ImU32 ink =
          ink_on(picture.levels[0].at(static_cast<int>(x), static_cast<int>(y - picture.extent.top)));
      for (size_t channel = 0; channel < channels; ++channel) {
        const double value = view.value_at(*offset, channel);
        draw_text(list,
                  box.centre() +
                      ImVec2(0, line * (static_cast<float>(channel) - static_cast<float>(channels - 1) / 2)),
                  {0.5F, 0.5F}, short_number(value, view.layout().type_of(channel)), ink, Font::kCode,
                  side - px(4));
      }
    }
  }
}

}  // namespace

Label shape_in_words(size_t bytes, const emu::ArrayLayout& layout) {
  const size_t count = bytes / layout.element_bytes();
  const Label type = layout.channels > 1 && layout.is_uniform()
                         ? Label("{} × {}", layout.channels, name_of_type(layout))
                         : Label("{}", name_of_type(layout));
  return layout.width > 0
             ? Label("{} by {}, {}", layout.width, blocks_for(bytes, layout.row_bytes()), type.c_str())
             : Label("{} element{}, {}", grouped(count), count == 1 ? "" : "s", type.c_str());
}

std::string without_folders(std::string words, const emu::Source& source) {
  for (const emu::SourceFile& file : source.files) {
    const size_t length = file_name(file.name) - file.name.c_str();
    for (size_t at = 0; length > 0 && (at = words.find(" of " + file.name, at)) != words.npos;)
      words.erase(at += 4, length);
  }
  return words;
}

float draw_buffer_legend(ImDrawList& list, const ArrayPicture& picture, ImVec2 corner, float width) {
  ImVec2 at = corner;
  const auto entry = [&](ImU32 from, ImU32 to, const char* words) {
    const float sign = px(from == to ? 14 : 28), length = sign + px(6) + width_of(words, Font::kBody);
    if (at.x > corner.x && at.x + length > corner.x + width) at = {corner.x, at.y + px(20)};
    list.AddRectFilledMultiColor(at + ImVec2(0, px(2)), at + ImVec2(sign, px(16)), from, to, to, from);
    draw_text(list, at + ImVec2(sign + px(6), px(9)), {0, 0.5F}, words,
              from == to ? palette::kText : palette::kDim);
    at.x += length + px(14);
  };
  for (size_t fault = kBufferFaults.size() - 1; fault > 0; --fault) {
    const ImU32 colour = opaque(kBufferFaults[fault].colour);
    if (picture.counts[fault] > 0)
      entry(colour, colour, Label("{} {}", grouped(picture.counts[fault]), kBufferFaults[fault].words));
  }
  const std::vector<emu::ElementPart>& members = picture.view.layout().members;
  for (size_t channel = 0; picture.spans.size() > 1 && channel < picture.spans.size(); ++channel)
    entry(kChannelColours.at(channel), kChannelColours.at(channel),
          members.empty() ? Label("channel {}", channel) : Label("{}", members[channel].name));
  if (picture.view.has_rows())
    entry(opaque(0), opaque(0xFFFFFF),
          Label("{}{}{:.6g} to {:.6g}", picture.view.layout().is_uniform() ? "" : members[0].name,
                picture.view.layout().is_uniform() ? "" : ": ", picture.low, picture.high));
  return at.y - corner.y + px(20);
}

void draw_over_buffer(ImDrawList& list, const ArrayPicture& picture, const Placement& placement) {
  const Area edge = box_of_elements(placement, {0, 0, static_cast<int64_t>(picture.view.width()),
                                                static_cast<int64_t>(picture.view.height())});
  list.AddRect(edge.min - ImVec2(1, 1), edge.max + ImVec2(1, 1), palette::kHovered);
  draw_numbers(list, picture, placement);
  for (auto next = picture.outside.begin(); next != picture.outside.end() && placement.zoom() < px(4);) {
    const auto [x, y] = next->first;
    const ImVec2 at = placement.to_screen(static_cast<double>(x), static_cast<double>(y)), half(px(2), px(2));
    const ImVec2 outwards(0, y < 0 ? -half.y : half.y);
    list.AddRectFilled(at + outwards - half, at + outwards + half,
                       opaque(facts_of(picture.wild_fault_at(x, y)).colour));
    // Of each column, the first above the array and the first below it are enough.
    next = picture.outside.lower_bound(y < 0 ? std::pair(x, int64_t{0}) : std::pair(x + 1, INT64_MIN));
  }
  if (picture.faults.is_empty()) return;
  const Area faults = box_of_elements(placement, picture.faults);
  if (length_of(faults.size()) < px(14)) list.AddCircle(faults.centre(), px(14), palette::kText, 0, px(2));
}

}  // namespace pixelrace
