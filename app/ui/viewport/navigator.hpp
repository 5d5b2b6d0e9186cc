#pragma once

#include "app/figures/overlays.hpp"
#include "app/ui/context/ui.hpp"
#include "app/ui/desktop/gui.hpp"

namespace pixelrace {

/// The navigator answers the mouse and the flying keys over a cloud.
class Navigator {
 public:
  void drag(Ui& ui, const Placement& placement, bool pans);
  void zoom(Ui& ui, const Placement& placement, float notches);
  void fly(Ui& ui, const Input& input);
  void click(Ui& ui, const Placement& placement);
  void double_click(Ui& ui, const Placement& placement);
  /// Shows the point under a resting pointer.
  void hover(Ui& ui, const Placement& placement);
  /// Acts on a click once it is clear that no second one follows.
  void update(Ui& ui, const Input& input);

  /// More frames are needed, though no event may come.
  bool is_busy() const { return flying_ || pending_pixel_.has_value(); }

 private:
  bool flying_ = false;
  /// The pointer has moved since the last key, so it is where the user is looking.
  bool pointing_ = false;
  std::optional<Auto<2>> pending_pixel_;
  double click_time_ = 0;

  struct Hover {
    std::weak_ptr<const Model> model;
    CameraView camera_view;
    glm::ivec2 pixel;
    std::optional<PointId> point;
    /// The point's fields may come from its file, so they are read only once.
    std::vector<double> values;
    std::string problem;
  };
  std::optional<Hover> hover_;
};

}  // namespace pixelrace
