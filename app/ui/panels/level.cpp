#include "app/figures/lab/parts.hpp"
#include "app/ui/panels/panels.hpp"

namespace pixelrace {
namespace {

/// Draws a dot for each level. Returns the one that was clicked.
std::optional<size_t> draw_map(const Workbench& bench, size_t current) {
  constexpr size_t kInARow = 18;
  const std::vector<Level>& levels = bench.course().levels;
  const ImVec2 size(std::floor(ImGui::GetContentRegionAvail().x / kInARow), px(22));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  std::optional<size_t> clicked;
  for (size_t i = 0; i < levels.size(); ++i) {
    if (i % kInARow > 0) ImGui::SameLine(0, 0);
    const ImVec2 centre = ImGui::GetCursorScreenPos() + size * 0.5F;
    if (ImGui::InvisibleButton(Label("level {}", i), size)) clicked = i;
    const bool is_passed = bench.student_store.of(levels[i].key()).is_passed;
    list.AddCircleFilled(centre, px(5),
                         is_passed                ? palette::kAccent
                         : ImGui::IsItemHovered() ? palette::kDim
                                                  : opaque(0x465065));
    if (i == current) list.AddCircle(centre, px(8), palette::kText, 0, px(15) / 10);
    tooltip(Label("{}. {}{}", i + 1, levels[i].title, is_passed ? " (passed)" : ""));
  }
  return clicked;
}

void draw_hint_rows(Ui& ui, const Level& level, const StudentStore::Entry& entry) {
  const size_t shown = std::min(entry.hints, level.hints.size());
  for (size_t i = 0; i < shown && !entry.is_passed; ++i)
    prose(Label("Hint {}. {}", i + 1, level.hints[i]), palette::kHint);
  const bool is_to_break = level.kind == Level::Kind::kBreak;
  const float width = share_of_line(2);
  if (shown < level.hints.size() && !entry.is_passed) {
    if (button(Label("Hint {} of {}###help", shown + 1, level.hints.size()),
               is_to_break ? nullptr : "The solution comes after the last.", width)) {
      ui.bench.student_store.record_hints(level.key(), shown + 1);
      ui.editor.has_focus = !is_to_break;
    }
    ImGui::SameLine();
  } else if (!is_to_break && !level.solution.empty()) {
    if (button("Show the solution###help", nullptr, width)) ui.dialog = Dialog::kSolution;
    ImGui::SameLine();
  }
  if (is_to_break) return ImGui::Dummy({});
  if (button("Start again", "Brings back the first text. Yours is kept among the recent files.", width,
             ui.editor.tab().buffer.text() != level.starter)) {
    ui.bench.notices.attempt([&] { ui.editor.replace_text(level.starter); });
    edit_kernel(ui);
  }
}

/// Returns the level to go on to.
std::optional<size_t> draw_passed_rows(const Workbench& bench, const Level& level, size_t index) {
  const std::vector<Level>& levels = bench.course().levels;
  text("Passed", palette::kAccent, Font::kStrong);
  if (!level.moral.empty()) prose(level.moral.c_str(), palette::kAccent);
  if (index + 1 < levels.size())
    return accent_button("Next level", -FLT_MIN) ? std::optional(index + 1) : std::nullopt;
  if (const std::optional<size_t> open = bench.student_store.first_open_level(bench.course()))
    return accent_button("To the first open level", -FLT_MIN) ? open : std::nullopt;
  if (levels.size() > 1) paragraph("That was the last one. You have passed them all.", palette::kText);
  return std::nullopt;
}

}  // namespace

void draw_level_panel(Ui& ui, const Level& level) {
  constexpr std::array kKinds{"Write it", "Mend it", "Break it"};
  const Course& course = ui.bench.course();
  const auto index = static_cast<size_t>(&level - course.levels.data());
  const StudentStore::Entry entry = ui.bench.student_store.of(level.key());
  std::optional<size_t> next;
  if (course.levels.size() > 1) {
    next = draw_map(ui.bench, index);
    text(Label("Level {} of {}  ·  {}", index + 1, course.levels.size(),
               kKinds.at(static_cast<size_t>(level.kind))),
         palette::kDim);
    tooltip(course.title.c_str());
  }
  {
    const UsingFont in(Font::kLarge);
    paragraph(level.title.c_str(), palette::kText);
  }
  prose(level.brief.c_str(), entry.is_passed ? palette::kDim : palette::kText);
  if (const auto onward = entry.is_passed ? draw_passed_rows(ui.bench, level, index) : std::nullopt)
    next = onward;
  draw_hint_rows(ui, level, entry);
  if (level.kind != Level::Kind::kBreak) {
    heading("What the kernel is given");
    draw_task_sheet(ui.scene);
  }
  if (ui.scene.panel() != LabPanel::kStepper) {
    heading("The live picture");
    draw_task_tally(ui);
    if (ui.scene.draws_task()) draw_parameter_rows(ui);
  }
  if (next) ui.bench.go_to_level(*next);
}

void draw_solution(Ui& ui) {
  const Level* level = ui.bench.level();
  if (level == nullptr && ui.dialog == Dialog::kSolution) ui.dialog = Dialog::kNone;
  if (!begin_dialog("One solution", ui.dialog == Dialog::kSolution, px(560))) return;
  if (level != nullptr) {
    TextBuffer buffer(level->solution);
    draw_code("solution", {buffer},
              {0, std::min(code_size(buffer).y, ImGui::GetIO().DisplaySize.y - px(130))});
    if (button("Put it in the editor", "Your own text is kept among the recent files.", px(160))) {
      ui.bench.notices.attempt([&] { ui.editor.replace_text(level->solution); });
      edit_kernel(ui);
      ui.dialog = Dialog::kNone;
    }
    ImGui::SameLine();
  }
  if (button("Close", "Esc", px(100))) ui.dialog = Dialog::kNone;
  end_dialog(ui.dialog == Dialog::kSolution);
}

}  // namespace pixelrace
