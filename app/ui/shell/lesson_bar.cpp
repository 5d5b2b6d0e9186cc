#include "app/ui/shell/bars.hpp"

namespace pixelrace {
namespace {

ImVec2 padding() { return {px(18), px(12)}; }

}  // namespace

/// That of the longest step, so that the image keeps its size from step to step.
float lesson_bar_height(const Ui& ui, float width) {
  const std::optional<Lesson>& lesson = ui.bench.lesson();
  if (!lesson) return 0;
  float tallest = 0;
  for (const LessonStep& step : lesson->steps) {
    const float room = width - 2 * padding().x;
    tallest =
        std::max(tallest, ImGui::CalcTextSize(Typeset(step.text.c_str(), room), nullptr, false, room).y);
  }
  return std::min(tallest + px(32) + 2 * padding().y, ImGui::GetIO().DisplaySize.y * 0.4F);
}

void draw_lesson_bar(Ui& ui, const Area& area) {
  const std::optional<Lesson>& lesson = ui.bench.lesson();
  if (!lesson) return;
  const Pane pane("lesson", area, opaque(0x1B2A30), padding());
  const size_t index = ui.bench.step(), count = lesson->steps.size();
  text(Label("{} of {}", index + 1, count), palette::kAccent, Font::kLarge);
  tooltip(lesson->title.c_str());
  ImGui::SameLine(0, px(12));
  text(lesson->steps[index].title.c_str(), palette::kText, Font::kLarge);
  ImGui::SameLine(ImGui::GetWindowWidth() - padding().x - px(2 * 70 + 18) -
                  2 * ImGui::GetStyle().ItemSpacing.x);
  if (button("Back", "Left, or Page Up", px(70), index > 0)) ui.bench.go_to_step(index - 1);
  ImGui::SameLine();
  if (button("Next", "Right, or Page Down", px(70), index + 1 < count)) ui.bench.go_to_step(index + 1);
  ImGui::SameLine();
  const bool ends = icon_button(Icon::kClose, "End the lesson");
  paragraph(lesson->steps[index].text.c_str(), palette::kText);
  if (ends) ui.bench.end_lesson();
}

}  // namespace pixelrace
