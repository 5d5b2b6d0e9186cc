// A level shows the student's picture with the target beside it.
#pragma once

#include "app/ui/context/ui.hpp"
#include "app/ui/viewport/texture.hpp"

namespace pixelrace {

/// The room for each of the two pictures, without its caption and its axes.
struct LevelSlots {
  Area yours, target;
};
LevelSlots lay_out_level(const Scene& scene, const Area& area);

/// Gives the framebuffer's pixels for each unit of the window.
inline float density() { return std::max(ImGui::GetIO().DisplayFramebufferScale.x, 1.0F); }

/// Centres an image in `room`, as large as fits. It grows by whole steps unless those would leave it small.
Area fitted_picture(Size size, const Area& room, bool fills);

/// Draws the axes of a task's picture outside `box`, if it has any.
void draw_task_axes(ImDrawList& list, const Scene& scene, const Frame& frame, const Area& box);
/// Gives the part of `room` that those axes leave.
Area inside_axes(const Scene& scene, const Area& room);

class TargetView {
 public:
  /// Draws the target, and both captions. The student's picture is on show in `yours`.
  void draw(const Ui& ui, const Area& slot, const Area& yours, Size covered);

 private:
  std::shared_ptr<const Image> uploaded_;
  Texture texture_;
};

}  // namespace pixelrace
