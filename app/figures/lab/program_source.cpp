// The source of a whole program, with the lines of its findings, and under it the program's output.
#include "app/figures/lab/parts.hpp"

namespace pixelrace {
namespace {

std::vector<LineMark> marks_of_the_run(const RecordingBrowser& browser,
                                       const std::function<bool(const emu::SourceFile&)>& is_on_show) {
  std::vector<LineMark> marks;
  const auto add = [&](const emu::Source& source, int line, ImU32 colour, const std::string& message) {
    if (line > 0 && is_on_show(source.files[emu::file_of(line)]))
      marks.push_back({emu::line_in_file(line), colour, "", message});
  };
  if (const RecordingBrowser::Pointed* pointed = browser.pointed();
      pointed != nullptr && pointed->writers.moment) {
    std::set<int> lines;
    for (const auto& [thread, line] : pointed->writers.threads) lines.insert(line);
    for (const int line : lines.empty() ? std::set{pointed->moment.line} : lines)
      add(*pointed->moment.source, line, palette::kAccent, "");
  }
  const std::lock_guard lock(browser.recording()->mutex);
  for (const auto& [number, found] : browser.recording()->findings) {
    if (browser.finding().value_or(number) != number) continue;
    for (const emu::Place& place : found.finding.places)
      add(*found.source, place.line, colour_of(found.finding.verdict), browser.finding() ? place.role : "");
  }
  if (const auto& line = browser.line()) add(*line->source, line->line, palette::kDim, "");
  return marks;
}

void draw_output(ProgramSession::Live* live) {
  heading("Output");
  ImGui::PushStyleColor(ImGuiCol_ChildBg, palette::kBackdrop);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(2)});
  ImGui::BeginChild("output", {}, false, ImGuiWindowFlags_HorizontalScrollbar);
  ImGui::Indent(px(8));
  ImGui::Dummy({0, px(2)});
  if (live != nullptr) {
    const std::lock_guard lock(live->mutex);
    const ProgramOutput& output = live->output;
    if (output.dropped_lines > 0)
      text(Label("{} earlier lines are left out.", grouped(output.dropped_lines)), palette::kDim);
    for_each_visible_row(output.lines.size(), [&](int row) {
      const std::string& line = output.lines[row];
      text(line.c_str(), line.starts_with("pixelrace: ") ? palette::kHint : palette::kText, Font::kCode);
    });
    if (ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) ImGui::SetScrollHereY(1);
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
}

}  // namespace

void draw_program_source(const LabContext& lab, KernelEditor& editor) {
  ProgramSession& program = editor.program;
  RecordingBrowser& browser = program.browser;
  TextBuffer& own = editor.tab().buffer;
  const std::optional<RecordingBrowser::SourceLine> line = browser.line();
  const bool is_elsewhere = line && !program.is_in_the_editor(line->file().name),
             has_text = !lab.scene.kernel.text.empty() || *program.command() == '\0';
  const float start = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - px(62);
  ImGui::PushClipRect(ImGui::GetWindowPos(),
                      ImGui::GetWindowPos() + ImVec2(start - px(6), ImGui::GetWindowHeight()), true);
  text(is_elsewhere
           ? Label("{} (read-only)", file_name(line->file().name))
           : Label("{}{}", has_text ? kernel_name(lab.scene) : "Source", editor.is_unsaved() ? " *" : ""),
       palette::kText, Font::kLarge);
  ImGui::PopClipRect();
  ImGui::SameLine(start);
  if (button(is_elsewhere ? "Back" : "Save",
             is_elsewhere ? "This file is only shown. Saving it in another editor runs the program again."
                          : "Once the program has run, saving runs it again. Ctrl+S",
             px(62), has_text))
    is_elsewhere ? browser.choose_line(std::nullopt) : void(editor.request = KernelEditor::Request::kSave);
  if (is_elsewhere || !has_text) editor.has_focus = false;
  draw_search_bar(editor);

  std::vector<LineMark> marks;
  if (browser.recording() != nullptr) {
    marks = marks_of_the_run(browser, [&](const emu::SourceFile& file) {
      return is_elsewhere ? file.name == line->file().name
                          : program.is_in_the_editor(file.name) && file.text == own.text();
    });
  }
  const std::span errors = program.errors(own.text());
  for (const emu::Remark& error : errors) marks.push_back({error.line, palette::kError, "", error.text});
  const std::vector<size_t> matches =
      editor.search.is_open ? editor.search.matches(own) : std::vector<size_t>();
  const ImVec2 size(0, std::max(0.72F * ImGui::GetContentRegionAvail().y, px(60)));
  const int of_interest = !errors.empty() ? errors[0].line : line ? emu::line_in_file(line->line) : 0;
  if (is_elsewhere) {
    draw_code("other file", {.buffer = browser.text(), .marks = marks, .line_of_interest = of_interest},
              size);
  } else if (has_text) {
    const DrawnCode drawn = draw_code("program",
                                      {.buffer = own,
                                       .marks = marks,
                                       .has_focus = &editor.has_focus,
                                       .line_of_interest = of_interest,
                                       .matches = matches,
                                       .match_length = editor.search.wanted.size()},
                                      size);
    if (drawn.was_clicked || drawn.was_right_clicked) editor.search.has_focus = false;
    if (drawn.was_right_clicked) editor.request = KernelEditor::Request::kMenu;
    draw_completion(editor, drawn.caret);
  } else {
    paragraph("Choose a finding or a moment to see its lines.");
  }
  draw_output(program.live());
}

}  // namespace pixelrace
