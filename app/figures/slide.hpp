// A slide shows a lesson's step, in a saved picture and in presenter mode alike.
#pragma once

#include "app/figures/style/theme.hpp"
#include "app/scene/lesson.hpp"

namespace pixelrace {

/// A part that the slide lacks is empty.
struct SlideLayout {
  Area words, image, caption, panel;
};

inline Area area_of(Size size) {
  return {{0, 0}, {static_cast<float>(size.width), static_cast<float>(size.height)}};
}

/// Text on a slide is sized by the slide, so that it looks the same on any projector.
float slide_scale(ImVec2 size);
/// No text moves a part, so the picture can be drawn first, and keeps its size from step to step.
SlideLayout lay_out_slide(const Area& whole, const Scene& scene, bool has_words);

/// Draws the text and the question or, once that is answered, the question and the answer.
void draw_step_text(const Slide& slide);
float step_text_height(const Slide& slide, float width);
/// Draws the title and the text as large as they fit. `corner` is kept free at the title's right.
void draw_slide_words(const Slide& slide, const Area& box, float corner = 0);

}  // namespace pixelrace
