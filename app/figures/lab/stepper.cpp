#include <algorithm>

#include "app/figures/lab/panel.hpp"
#include "app/figures/overlays.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

void draw_program(const Stepper& stepper, ImU32 mark) {
  for (size_t line = 0; line < stepper.program().size(); ++line) {
    fmt::memory_buffer waiting;
    for (size_t i = 0; i < stepper.threads().size(); ++i) {
      if (stepper.threads()[i].line == line)
        fmt::format_to(fmt::appender(waiting), "{} {}", waiting.size() == 0 ? "// next:" : "", i);
    }
    code_line(Label("{}  {:<33}{}", line + 1, stepper.program()[line],
                    std::string_view(waiting.data(), waiting.size()))
                  .c_str(),
              waiting.size() > 0 ? mark : 0);
  }
  ImGui::Spacing();
}

/// Returns the thread that the student chose to step.
std::optional<char> draw_threads(const Stepper& stepper, bool interactive) {
  std::optional<char> move;
  if (!begin_table(std::array{"thread", "depth", "seen", "next line", ""}, 1)) return move;
  for (size_t i = 0; i < stepper.threads().size(); ++i) {
    const Stepper::Thread& thread = stepper.threads()[i];
    const bool done = stepper.is_done(thread),
               stale = !done && thread.seen && *thread.seen != stepper.pixel();
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    text(Label("{}", i));
    number_cell(Label("{}", thread.depth));
    number_cell(thread.seen ? Label("{}{}", stale ? "stale  " : "", *thread.seen) : Label("–"),
                stale ? palette::kRacy : palette::kText);
    number_cell(done ? Label("done") : Label("{}", thread.line + 1), done ? palette::kDim : palette::kText);
    ImGui::TableNextColumn();
    if (interactive && button(Label("Step##{}", i), "Run this thread's next line.", -FLT_MIN, !done))
      move = static_cast<char>('0' + i);
  }
  ImGui::EndTable();
  return move;
}

void draw_memory(const Stepper& stepper) {
  const bool done = stepper.all_done(), right = stepper.pixel() == stepper.right_answer();
  const Label verdict = !done   ? Label("")
                        : right ? Label(": right")
                                : Label(": wrong, it should be {}", stepper.right_answer());
  text(Label("pixel = {}{}", stepper.pixel(), verdict.c_str()),
       !done   ? palette::kText
       : right ? palette::kAccent
               : palette::kRacy,
       Font::kLarge);
}

}  // namespace

void draw_stepper_panel(const LabContext& lab) {
  Scene& scene = lab.scene;
  std::string& schedule = scene.lab.schedule;
  const bool atomic = !is_racy(scene.depth_test);
  if (lab.interactive) {
    if (const auto chosen = segments("kernel", std::array{"naive", "atomic"}, atomic ? 1 : 0))
      choose_depth_test(scene, *chosen == 0 ? kNaiveTest : kAtomicTest);
    edit_depths(scene.lab);
  } else {
    text(Label("Five threads, one pixel: {}", atomic ? "atomic" : "naive"), palette::kText, Font::kLarge);
  }
  const Stepper stepper(to_depths(scene.lab.depths), atomic, schedule);
  ImGui::Spacing();
  draw_program(stepper, colour_of(scene.depth_test));
  if (const auto move = draw_threads(stepper, lab.interactive)) schedule += *move;
  draw_memory(stepper);
  if (lab.interactive) {
    const float width = share_of_line(4);
    if (button("Step warp", "The threads that are furthest behind take one line together.", width,
               !stepper.all_done()))
      schedule += 'w';
    ImGui::SameLine();
    if (button("Undo", "Take back the last move.", width, !schedule.empty())) schedule.pop_back();
    ImGui::SameLine();
    if (button("Restart", nullptr, width, !schedule.empty())) schedule.clear();
    ImGui::SameLine();
    if (button("Run for real", "Thousands of times, in all 120 orders.", width))
      scene.lab.panel = LabPanel::kHistogram;
  }
  if (!schedule.empty()) paragraph(Label("Moves: {}", schedule));
}

}  // namespace pixelrace
