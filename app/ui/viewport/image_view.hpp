#pragma once

#include "app/ui/context/ui.hpp"
#include "app/ui/viewport/cut_handles.hpp"
#include "app/ui/viewport/level_pictures.hpp"
#include "app/ui/viewport/navigator.hpp"

namespace pixelrace {

/// The image view places the image in the window, draws its handles, and answers the mouse over it.
class ImageView {
 public:
  struct Areas {
    /// The image and the target lie within `all`. Only a level has a target, and only a slide a caption.
    Area all, image, target, caption;
  };

  /// Lets the user change the scene. Call it before the stage draws.
  void interact(Ui& ui, const Areas& areas, const Input& input);
  /// Draws handles, legends and hints, after the stage.
  void decorate(Ui& ui, const Areas& areas);
  /// Draws the texture, under everything of Dear ImGui's.
  void present(const Ui& ui) const;

  /// A mouse button is down on the image.
  bool is_held() const { return held_; }
  bool is_busy() const { return navigator_.is_busy(); }

 private:
  enum class Grip { kNone, kFrom, kTo, kCentre, kWipe, kCut, kLegend };

  void place(const Ui& ui, const Area& area);
  /// Returns where a grip is on the screen, if the scene has it.
  std::optional<ImVec2> place_of(const Ui& ui, Grip grip) const;
  Grip grip_under_pointer(const Ui& ui);
  const LegendRow* legend_row_under_pointer() const;
  void click(Ui& ui);
  /// Sets an end of a profile's line.
  void draw_line_at_pointer(Ui& ui) const;
  void move_grip(Ui& ui) const;
  void magnify(Ui& ui, float notches) const;
  void drag(Ui& ui);
  void draw_hints(Ui& ui, const Area& area) const;

  Navigator navigator_;
  CutHandles cut_handles_;
  /// These are the legend's rows as they were last drawn.
  std::vector<LegendRow> legend_rows_;
  Placement placement_{};
  /// With the threads past its edge, the image has this size and this place.
  Size covered_;
  Area whole_;
  TargetView target_;
  Grip grip_ = Grip::kNone;
  bool hovered_ = false, held_ = false, dragged_ = false;
};

/// Draws a row of chips on the image, each of which turns off something that hides points. Returns its
/// height.
float draw_chips(Ui& ui, ImVec2 at, float width);

}  // namespace pixelrace
