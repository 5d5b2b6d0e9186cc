#pragma once

#include "app/figures/overlays.hpp"
#include "app/ui/context/ui.hpp"

namespace pixelrace {

/// The handles on the clip box's faces, the one that turns it, and those on a profile's line.
class CutHandles {
 public:
  /// Takes the one under the pointer. Returns whether there is one.
  bool grab(const Ui& ui, const Placement& placement);
  void release() { held_.reset(); }
  /// Moves the one that was grasped with the pointer.
  void drag(Ui& ui, const Placement& placement) const;
  /// With the box, and with a profile's line that is half drawn.
  void draw(const Ui& ui, const Overlay& overlay) const;

 private:
  struct Handle {
    enum class Kind : uint8_t { kFace, kTurn, kLineEnd, kLine };
    Kind kind;
    /// Of a face: its axis, and -1 or 1. Of a line's end: 0 for the start and 1 for the other.
    int axis = 0;
    double side = 0;
    glm::dvec3 place{0};
  };

  static std::vector<Handle> handles_of(const Ui& ui);
  bool is_held(const Handle& handle) const {
    return held_ && held_->kind == handle.kind && held_->axis == handle.axis && held_->side == handle.side;
  }

  std::optional<Handle> held_;
};

/// Where a ray through the screen meets the level on which a profile's line is drawn.
std::optional<glm::dvec3> place_on_plan(const Ui& ui, const Placement& placement, ImVec2 at);

}  // namespace pixelrace
