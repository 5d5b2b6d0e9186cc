// What is drawn of a program's array beside its pixels, in the window and in a saved picture alike.
#pragma once

#include "app/figures/overlays.hpp"
#include "render/buffers/array_picture.hpp"

namespace pixelrace {

inline constexpr std::array kChannelColours{palette::kAccent, palette::kHint, opaque(0xC9A2F2),
                                            palette::kText};

/// Gives such as "640 by 480, 4 x uint8".
Label shape_in_words(size_t bytes, const emu::ArrayLayout& layout);
inline Label shape_in_words(const RecordedView& view) {
  return shape_in_words(view.array.bytes, view.layout());
}

/// Gives a value as it is written on its element or its bar.
inline Label short_number(double value, emu::Type type) {
  return type.is_float() ? Label("{:.4g}", value) : Label("{:.10g}", value);
}

/// Leaves the folders out of the names of the source's files, since the window has little room.
std::string without_folders(std::string words, const emu::Source& source);

/// Names the faults that are painted, and the range of the values. Returns the height that it takes.
float draw_buffer_legend(ImDrawList& list, const ArrayPicture& picture, ImVec2 corner, float width);

/// Draws the array's edge, its numbers if they fit, and rings round faults that are too small to see.
void draw_over_buffer(ImDrawList& list, const ArrayPicture& picture, const Placement& placement);

/// A plot shows these elements, counted from the left edge of the first, in this box. Its axes lie outside.
struct PlotPlacement {
  Area box;
  double first, count;

  float x_of(double element) const {
    return box.min.x + static_cast<float>((element - first) / count) * box.size().x;
  }
  double element_at(float x) const { return first + (x - box.min.x) / box.size().x * count; }
};
Area inside_plot_axes(const Area& room);
void draw_buffer_plot(ImDrawList& list, const ArrayPicture& picture, const PlotPlacement& plot);
/// Does for a plot what draw_blocks does for a picture.
void draw_blocks(ImDrawList& list, const PlotPlacement& plot, int block, ThreadOverlay overlay);

}  // namespace pixelrace
