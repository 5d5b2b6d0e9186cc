// Overlays are drawn over an image, in the window and in saved pictures alike.
#pragma once

#include "app/figures/resampling.hpp"
#include "app/figures/style/label.hpp"
#include "app/figures/style/theme.hpp"
#include "app/state/lab_results.hpp"
#include "render/scene/task_setup.hpp"

namespace pixelrace {

/// A placement says where on the screen a region of the image is shown.
struct Placement {
  Area box;
  ImageRegion region;

  /// Returns the screen units for each pixel of the image.
  double zoom() const { return box.size().x / region.width; }
  ImVec2 to_screen(double u, double v) const {
    const auto along = [this](double pixels) {
      return static_cast<float>(clamped(pixels * zoom(), -1e6, 1e6));
    };
    return box.min + ImVec2(along(u + 0.5 - region.left), along(v + 0.5 - region.top));
  }
  /// Pixel centres lie on whole numbers.
  glm::dvec2 to_image(const ImVec2& place) const {
    return {region.left + (place.x - box.min.x) / zoom() - 0.5,
            region.top + (place.y - box.min.y) / zoom() - 0.5};
  }
};

/// The window takes clicks on these rows of a legend that lists classes.
struct LegendRow {
  int code;
  /// `area` is the whole row, and a click on `only` shows the class alone.
  Area area, only;
};

struct Overlay {
  const Scene& scene;
  /// The model is null unless the scene is a cloud.
  const Model* model;
  const Frame& frame;
  const LabResults& lab;
  Placement placement;
  /// The window shows the axes, and the legend of an automatic colouring, which a picture leaves out.
  bool in_window = false;
  /// On a slide the legend stands here, and covers nothing.
  Area caption;
  /// If this is given, the legend adds its rows to it, and they answer to the pointer.
  std::vector<LegendRow>* legend_rows = nullptr;
  /// All that the window has for the picture. A photograph's legend stands in its corner, to cover less.
  Area surround;
};

/// These colours make an overlay stand out from the image's background.
struct OverlayColours {
  ImU32 plate, text, dim, line;
};
OverlayColours overlay_colours_for(const Overlay& overlay);

bool has_overlays(const Scene& scene, const Frame& frame);
void draw_overlays(ImDrawList& list, const Overlay& overlay);

bool has_legend(const Scene& scene);
/// Draws the legend in the bottom left corner of `room`, or in the caption if there is one.
void draw_legend(ImDrawList& list, const Overlay& overlay, const Area& room);
/// Returns a line such as "naive (simulated): 12 wrong pixels".
Label headline_of(const Scene& scene, const Frame& frame);

/// Formats a length with enough decimals to resolve a thousandth of `span`.
inline Label length_label(double length, double span, const std::optional<Unit>& unit) {
  return Label("{}{}{}", rounded_number(length, span).c_str(), unit ? " " : "", unit ? symbol_of(*unit) : "");
}

inline Label name_with_unit(const char* name, const std::optional<Unit>& unit) {
  return unit ? Label("{} ({})", name, symbol_of(*unit)) : Label("{}", name);
}

/// Returns a label such as "2 ground".
inline Label category_label(const std::string& field, int code) {
  const char* name = field == "classification" ? class_name(code) : nullptr;
  return name != nullptr ? Label("{}  {}", code, name) : Label("{}", code);
}

inline bool has_faults(const Frame& frame) {
  return frame.task_tally ? frame.task_tally->wrong > 0 : frame.checked && frame.tally.wrong() > 0;
}

inline ImU32 colour_of(DepthTest test) { return is_racy(test) ? palette::kRacy : palette::kAccent; }

inline bool shows_blocks(const Scene& scene) {
  return scene.presentation.overlay != ThreadOverlay::kNone && scene.has_pixel_threads();
}
/// Rounds the picture's size up to whole blocks.
Size size_with_blocks(const Scene& scene, Size size);

/// A picture on each of whose pixels a thread stands.
struct ThreadGrid {
  Placement placement;
  Size size;
  glm::ivec2 block;
  ThreadOverlay overlay;
  /// Warps have these in turn.
  std::array<ImU32, 2> tints{faded(opaque(0x3D8BFF), 0x55), faded(palette::kContested, 0x55)};
  /// The launch has one dimension, so its blocks of `block.x` threads run on from row to row.
  bool is_flat = false;
};
ThreadGrid thread_grid_of(const Overlay& overlay);
/// Blocks are drawn whole, so those at the edge show the threads that have no pixel.
void draw_blocks(ImDrawList& list, const ThreadGrid& grid);
/// Outlines the pixel's block, and tints its warp.
void mark_block_and_warp(ImDrawList& list, const ThreadGrid& grid, glm::ivec2 pixel);

/// Marks the pixel's block and thread, and names them in a corner of `room` that is far from the pointer.
void describe_thread(ImDrawList& list, const Overlay& overlay, int x, int y, const Area& room);

}  // namespace pixelrace
