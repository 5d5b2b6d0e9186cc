#pragma once

#include "app/figures/buffers/figure.hpp"
#include "app/ui/viewport/level_pictures.hpp"

namespace pixelrace {

/// Shows an array of the scene's program in the picture's place, with the run's timeline under it.
class BufferView {
 public:
  void draw(Ui& ui, const Area& area);

 private:
  using Place = std::pair<int64_t, int64_t>;

  /// Answers the wheel and the dragging. Returns whether the pointer is on the picture.
  bool navigate(const ArrayPicture& picture, const Area& room);
  /// Each returns the place under the pointer.
  Place draw_image(Ui& ui, const std::shared_ptr<const ArrayPicture>& picture, const Area& room,
                   bool is_hovered);
  Place draw_plot(Ui& ui, const ArrayPicture& picture, const Area& room, bool is_hovered) const;

  /// The picture is so many times as large as fits, and the middle of the room is this place in it.
  double magnify_ = 1;
  glm::dvec2 middle_{};
  ImageRegion region_{};
  std::array<size_t, 2> sides_{};
  Texture texture_;
  std::weak_ptr<const ArrayPicture> uploaded_;
  std::array<int, 5> uploaded_part_{};
};

float timeline_height(const RecordingBrowser& browser);
void draw_run_timeline(RecordingBrowser& browser, const Area& area);

}  // namespace pixelrace
