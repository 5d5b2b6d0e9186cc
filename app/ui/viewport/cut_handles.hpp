#pragma once

#include "app/figures/overlays.hpp"
#include "app/ui/context/ui.hpp"

namespace pixelrace {

/// These handles move the clip box's faces, turn the box, and move a profile's line.
class CutHandles {
 public:
  /// Grabs the handle under the pointer. Returns whether there is one.
  bool grab(const Ui& ui, const Placement& placement);
  void release() { held_.reset(); }
  /// Moves the grabbed handle with the pointer.
  void drag(Ui& ui, const Placement& placement) const;
  /// Draws the handles, the box, and a profile's line that is half drawn.
  void draw(const Ui& ui, const Overlay& overlay) const;

 private:
  struct Handle {
    enum class Kind : uint8_t { kFace, kTurn, kLineEnd, kLine };
    Kind kind;
    /// A face has an axis, and a side of -1 or 1. A line's start has the side 0, and its end 1.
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

/// Returns where a ray through the screen meets the level on which a profile's line is drawn.
std::optional<glm::dvec3> place_on_plan(const Ui& ui, const Placement& placement, ImVec2 at);

}  // namespace pixelrace
