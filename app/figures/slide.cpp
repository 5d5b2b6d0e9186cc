#include "app/figures/slide.hpp"

#include <algorithm>

#include "app/figures/style/prose.hpp"

namespace pixelrace {
namespace {

std::array<std::pair<const std::string*, ImU32>, 2> paragraphs_of(const Slide& slide) {
  const LessonStep& step = slide.step();
  if (slide.is_answered && !step.answer.empty())
    return {{{&step.question, palette::kRacy}, {&step.answer, palette::kText}}};
  return {{{&step.text, palette::kText}, {&step.question, palette::kRacy}}};
}

}  // namespace

float slide_scale(ImVec2 size) { return 1.75F * std::min(size.x / 1280, size.y / 720); }

SlideLayout lay_out_slide(const Area& whole, const Scene& scene, bool has_words) {
  const ImVec2 size = whole.size(), &from = whole.min, &to = whole.max;
  const LabPanel panel = scene.panel();
  const float top = from.y + (has_words ? std::round(std::min(size.y / 4, size.x / 5)) : 0);
  if (panel == LabPanel::kStepper) {
    // Without words the stepper covers the image.
    if (!has_words) return {.image = whole, .panel = whole};
    const float left = to.x - std::round(size.x / 4);
    return {
        .words = {from, {left, top}}, .image = {{left, from.y}, {to.x, top}}, .panel = {{from.x, top}, to}};
  }
  const float share = panel == LabPanel::kNone ? 0 : 0.56F, right = to.x - std::round(size.x * share);
  const bool has_caption = scene.is_cloud() || scene.draws_task();
  const float floor =
      to.y - (has_caption ? std::round(slide_scale(size) * (panel == LabPanel::kNone ? 28.0F : 48.0F)) : 0);
  return {.words = {from, {to.x, top}},
          .image = {{from.x, top}, {right, floor}},
          .caption = {{from.x, floor}, {right, to.y}},
          .panel = {{right, top}, to}};
}

void draw_step_text(const Slide& slide) {
  for (const auto& [words, colour] : paragraphs_of(slide)) {
    if (!words->empty()) prose(words->c_str(), colour);
  }
}

float step_text_height(const Slide& slide, float width) {
  float height = 0;
  for (const auto& each : paragraphs_of(slide)) height += prose_height(each.first->c_str(), width);
  return height;
}

void draw_slide_words(const Slide& slide, const Area& box, float corner) {
  const ImVec2 padding(px(14), px(6)), room = box.size() - padding * 2;
  const Label number("{}", slide.index + 1);
  const char* title = slide.step().title.c_str();
  const auto fits = [&] {
    const float below = step_text_height(slide, room.x);
    const UsingFont in(Font::kLarge);
    return ImGui::GetFontSize() + below <= room.y &&
           ImGui::CalcTextSize(number).x + px(10) + ImGui::CalcTextSize(Typeset(title)).x <= room.x - corner;
  };
  const Zoomed zoomed(zoom_to_fit(0.3F, fits));
  const Pane pane("lesson", box, palette::kLesson, padding, ImGuiWindowFlags_NoScrollbar);
  text(number, palette::kAccent, Font::kLarge);
  ImGui::SameLine(0, px(10));
  text(title, palette::kText, Font::kLarge);
  draw_step_text(slide);
}

}  // namespace pixelrace
