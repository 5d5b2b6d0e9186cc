#include "app/figures/slide.hpp"
#include "app/ui/shell/bars.hpp"

namespace pixelrace {
namespace {

ImVec2 padding() { return {px(18), px(12)}; }
float buttons_width() { return px(3 * 70 + 18) + 3 * ImGui::GetStyle().ItemSpacing.x; }

void draw_buttons(Workbench& bench, const Slide& slide) {
  if (slide.step().answer.empty()) {
    ImGui::Dummy({px(70), 0});
  } else if (button(slide.is_answered ? "Question###answer" : "Answer###answer", "Enter", px(70))) {
    bench.shows_answer = !bench.shows_answer;
  }
  ImGui::SameLine();
  if (button("Previous", "Left, or Page Up", px(70), slide.index > 0)) bench.go_to_step(slide.index - 1);
  ImGui::SameLine();
  if (button("Go on", "Right, or Page Down", px(70), slide.index + 1 < slide.lesson->steps.size()))
    bench.go_to_step(slide.index + 1);
  ImGui::SameLine();
  if (icon_button(Icon::kClose, "End the lesson")) bench.end_lesson();
}

}  // namespace

/// The bar is as high as the longest step needs, so that the image keeps its size from step to step.
float lesson_bar_height(const Ui& ui, float width) {
  const Lesson* lesson = ui.bench.lesson();
  if (lesson == nullptr) return 0;
  float tallest = 0;
  for (size_t index = 0; index < lesson->steps.size(); ++index) {
    for (const bool is_answered : {false, true})
      tallest = std::max(tallest, step_text_height({lesson, index, is_answered}, width - 2 * padding().x));
  }
  return std::min(tallest + px(27) + 2 * padding().y, ImGui::GetIO().DisplaySize.y * 0.4F);
}

void draw_lesson_bar(Ui& ui, const Area& area) {
  if (ui.bench.lesson() == nullptr || area.empty()) return;
  const Slide slide{ui.bench.lesson(), ui.bench.step(), ui.bench.shows_answer};
  if (ui.presenting) {
    constexpr float kSmall = 0.5F;  // Only the teacher needs to read the buttons.
    draw_slide_words(slide, area, buttons_width() * kSmall);
    const Zoomed zoomed(kSmall);
    ImGui::Begin("lesson");
    ImGui::SetCursorPos({area.size().x - padding().x - buttons_width(), padding().y});
    draw_buttons(ui.bench, slide);
    return ImGui::End();
  }
  const Pane pane("lesson", area, palette::kLesson, padding());
  text(Label("{} of {}", slide.index + 1, slide.lesson->steps.size()), palette::kAccent, Font::kLarge);
  tooltip(slide.lesson->title.c_str());
  ImGui::SameLine(0, px(12));
  text(slide.step().title.c_str(), palette::kText, Font::kLarge);
  ImGui::SameLine(ImGui::GetWindowWidth() - padding().x - buttons_width());
  draw_buttons(ui.bench, slide);
  draw_step_text(slide);
}

}  // namespace pixelrace
