// What is laid over an image, in the window and in saved pictures alike.
#pragma once

#include "app/figures/resampling.hpp"
#include "app/figures/style/label.hpp"
#include "app/figures/style/theme.hpp"
#include "app/state/lab_results.hpp"

namespace pixelrace {

/// Where on the screen a region of the image is shown.
struct Placement {
  Area box;
  Region region;

  /// Screen units for each pixel of the image.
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

struct Overlay {
  const Scene& scene;
  /// Null unless the scene is a cloud.
  const Model* model;
  const Frame& frame;
  const LabResults& lab;
  Placement placement;
  /// The window shows the axes, and the legend of an automatic colouring, which a picture leaves out.
  bool in_window = false;
  /// On a slide the legend stands here, and covers nothing.
  Area caption;
};

bool has_overlays(const Scene& scene, const Frame& frame);
void draw_overlays(ImDrawList& list, const Overlay& overlay);

bool has_legend(const Scene& scene);
void draw_legend(ImDrawList& list, const Overlay& overlay);
/// Such as "naive (simulated): 12 wrong pixels".
Label headline_of(const Scene& scene, const Frame& frame);

/// Draws the part of a line between two places of the cloud that lies in front of the camera.
void draw_segment(ImDrawList& list, const Overlay& overlay, glm::dvec3 from, glm::dvec3 to, ImU32 colour,
                  float weight);

/// From one end of the scene's measurement to the other, with all axes in one unit.
glm::dvec3 measured_offset(const Presentation& presentation, const Model& model);

inline bool has_faults(const Frame& frame) {
  return frame.task_tally ? frame.task_tally->wrong > 0 : frame.checked && frame.tally.wrong() > 0;
}

inline ImU32 colour_of(DepthTest test) { return is_racy(test) ? palette::kRacy : palette::kAccent; }

}  // namespace pixelrace
