// The side panel of a whole program: its Run button, its findings and its buffers.
#include "app/figures/buffers/figure.hpp"
#include "app/figures/lab/parts.hpp"
#include "app/ui/panels/panels.hpp"

namespace pixelrace {
namespace {

void draw_run_state(Ui& ui) {
  ProgramSession& program = ui.editor.program;
  {
    const UsingFont in(Font::kLarge);
    const bool runs = program.is_running();
    if (coloured_button(runs ? "Stop###run" : "Run###run", runs ? palette::kControl : palette::kAccent,
                        runs ? palette::kText : palette::kInk, {-FLT_MIN, px(38)}))
      runs ? program.stop() : void(ui.editor.request = KernelEditor::Request::kRun);
  }
  tooltip(program.is_running() ? "Ends the program, and keeps what is recorded."
                               : "Saves any edit, builds the program and runs it. Ctrl+Enter");
  if (*program.command() != '\0') paragraph(program.command());
  if (const std::optional<RunReport>& report = program.report(); report && !program.is_running()) {
    const bool has_started = report->program_status || report->was_interrupted;
    if (has_started)
      paragraph(emu::sentence(report->summary()).c_str(),
                report->verdict() == emu::Verdict::kRight ? palette::kAccent : palette::kText);
    if (!report->error.empty() || !report->crash.empty()) {
      paragraph((report->error.empty() ? report->crash : report->error).c_str(), palette::kError);
    } else if (report->program_status.value_or(0) != 0) {
      paragraph(Label("The program ended with status {}.", report->program_status.value_or(0)),
                palette::kRacy);
    }
  } else if (ProgramSession::Live* live = program.live()) {
    const std::lock_guard lock(live->mutex);
    paragraph(live->fraction > 0 ? Label("{}… {:.0f}%", live->stage, 100 * live->fraction)
                                 : Label("{}…", live->stage));
  } else {
    paragraph(
        "Kernels run on the emulator. Host code runs as it is, with no sandbox, so run only what you trust.");
  }
}

/// What a click in the list of findings asks for. It is done once the recording's lock is let go.
struct FindingChoice {
  std::optional<size_t> clicked;
  std::optional<RecordingBrowser::SourceLine> line;
  std::shared_ptr<const emu::RecordedRace> race;
};

void draw_chosen_finding(const emu::Recording& recording, const emu::RecordedFinding& found,
                         FindingChoice& choice) {
  const emu::Finding& finding = found.finding;
  paragraph(without_folders(finding.message, *found.source).c_str(), palette::kText);
  for (const emu::Place& place : finding.places) {
    const bool has_several_files = std::ranges::any_of(finding.places, [&](const emu::Place& other) {
      return emu::file_of(other.line) != emu::file_of(place.line);
    });
    if (place.line > 0 && has_several_files &&
        list_item(static_cast<int>(&place - finding.places.data()),
                  without_folders(found.source->name_of(place.line), *found.source).c_str(), false,
                  palette::kAccent))
      choice.line = {found.source, place.line};
  }
  if (!finding.hint.empty()) paragraph(finding.hint.c_str(), palette::kHint);
  if (finding.kind == "race" && !finding.race)
    paragraph("What is computed from these elements is not painted.");
  if (!finding.race) return;
  if (recording.moments[found.moment].has_unknown_effects) {
    paragraph(
        "This launch could not be run in a second order, so the values that it spoils are not painted.");
  } else if (!found.buffer) {
    paragraph("In the two orders that were tried, it changed no element of a buffer.");
  }
  if (button("Step through it",
             found.race != nullptr ? "Runs the blocks of its two threads, on the data that this launch had."
                                   : "The stepper takes no launch that uses the heap or grid.sync(), or "
                                     "whose buffers are left out.",
             -FLT_MIN, found.race != nullptr))
    choice.race = found.race;
}

void draw_findings(Ui& ui) {
  RecordingBrowser& browser = ui.editor.program.browser;
  const emu::Recording& recording = *browser.recording();
  FindingChoice choice;
  std::unique_lock lock(recording.mutex);
  if (!recording.findings.empty()) heading("Findings");
  for (const auto& [number, found] : recording.findings) {
    const emu::Finding& finding = found.finding;
    const int line = finding.places.empty() ? 0 : finding.places.back().line;
    const Label title("{}{}{}", finding.kind,
                      line > 0 ? Label(" on line {}", emu::line_in_file(line)).c_str() : "",
                      found.count > 1 ? Label(", {} times", grouped(found.count)).c_str() : "");
    if (list_item(static_cast<int>(number), title, browser.finding() == number, colour_of(finding.verdict)))
      choice.clicked = number;
    if (browser.finding() != number) continue;
    ImGui::PushID("chosen");
    draw_chosen_finding(recording, found, choice);
    ImGui::PopID();
  }
  lock.unlock();
  if (choice.clicked) {
    browser.choose_finding(choice.clicked == browser.finding() ? std::nullopt : choice.clicked);
    ui.scene.lab.panel = LabPanel::kSource;
  }
  if (choice.line) browser.choose_line(choice.line);
  if (choice.race != nullptr) ui.editor.stepping.open(choice.race);
}

void draw_array_list(Ui& ui) {
  RecordingBrowser& browser = ui.editor.program.browser;
  const std::vector<ArrayName>& arrays = browser.arrays();
  constexpr size_t kMostRows = 6;
  heading("Buffers");
  ImGui::BeginChild("arrays", {0, ImGui::GetTextLineHeightWithSpacing() *
                                      static_cast<float>(std::min(arrays.size(), kMostRows))});
  for_each_visible_row(arrays.size(), [&](int row) {
    const ArrayName& array = arrays[row];
    if (list_item(row, array.name.c_str(), &array == browser.array())) {
      browser.choose_array(array.name);
      ui.scene.lab.panel = LabPanel::kSource;
    }
    const std::lock_guard lock(browser.recording()->mutex);
    const emu::RecordedBuffer& buffer = browser.recording()->buffers[array.buffer];
    if (!buffer.origin.empty()) tooltip(buffer.origin.c_str());
    const ImVec2 end(ImGui::GetItemRectMax().x - px(8),
                     (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2);
    draw_text(*ImGui::GetWindowDrawList(), end, {1, 0.5F},
              shape_in_words(buffer.arrays[array.array].bytes, browser.layout_of(array)), palette::kDim);
  });
  ImGui::EndChild();
}

void draw_layout_rows(Ui& ui) {
  RecordingBrowser& browser = ui.editor.program.browser;
  const RecordedView& view = browser.view();
  emu::ArrayLayout layout = view.layout();
  const auto number_box = [&](const char* name, size_t& value, size_t least, float width, const char* help) {
    ImGui::PushID(name);
    const std::optional<std::string> typed = typed_box(Label("{}", value), width);
    tooltip(help);
    ImGui::PopID();
    const std::optional<size_t> number = typed ? number_in<size_t>(trimmed(*typed)) : value;
    if (number && *number >= least && *number <= std::max(view.array.bytes, value)) {
      value = *number;
    } else {
      ui.bench.notices.warn(
          fmt::format("{}: expected a whole number from {} to {}", name, least, view.array.bytes));
    }
  };
  constexpr const char* kAboutWidth =
      "The elements of a row, or 0 for a plot. It is inferred from how threads addressed the buffer.";
  number_box("Width", layout.width, 0, row_label("Width", kAboutWidth) - px(24), kAboutWidth);
  ImGui::SameLine();
  if (icon_button(Icon::kReset, "Infer the width, the type and the channels again", browser.is_corrected()))
    return browser.correct(std::nullopt);
  const float width =
      row_label("Element",
                "How many values an element has, and their type. Three or four are shown as a colour.") -
      px(24);
  number_box("Channels", layout.channels, 1, px(40), "Channels");
  ImGui::SameLine();
  ImGui::SetNextItemWidth(width - px(40) - ImGui::GetStyle().ItemSpacing.x);
  std::optional<emu::Type> retyped;
  if (ImGui::BeginCombo("##type", name_of_type(layout), ImGuiComboFlags_HeightLarge)) {
    for (const auto& [name, type] : kElementTypes) {
      if (ImGui::Selectable(name, type == layout.type && layout.is_uniform())) retyped = type;
    }
    ImGui::EndCombo();
  }
  if (retyped || layout.channels != view.layout().channels) {
    layout.type = retyped.value_or(layout.type);
    layout.members.clear();
  }
  if (layout != view.layout()) {
    // Rows stay where they are when only the element changes.
    if (const size_t row = layout.width * view.layout().element_bytes();
        layout.width == view.layout().width && row > 0)
      layout.width = std::max<size_t>(row / layout.element_bytes(), 1);
    if (layout.width == 0 || layout.width * layout.element_bytes() > layout.pitch) layout.pitch = 0;
    browser.correct(layout);
  }
  ThreadOverlay& overlay = ui.scene.presentation.overlay;
  ImGui::BeginDisabled(!browser.block());
  if (const auto chosen = segments_row("Overlay",
                                       "The blocks or the warps of the launch that wrote it, if its threads "
                                       "stand on the elements one for one.",
                                       kThreadOverlayNames, static_cast<size_t>(overlay)))
    overlay = static_cast<ThreadOverlay>(*chosen);
  ImGui::EndDisabled();
  if (const auto chosen = segments_row("Faults", "Hide them to see the buffer as the program got it.",
                                       std::array{"painted", "hidden"}, browser.paints_faults ? 0 : 1))
    browser.paints_faults = *chosen == 0;
}

}  // namespace

void draw_program_panel(Ui& ui) {
  const RecordingBrowser& browser = ui.editor.program.browser;
  ImGui::Dummy({0, px(2)});
  draw_run_state(ui);
  if (browser.recording() == nullptr) return;
  draw_findings(ui);
  if (!browser.arrays().empty()) draw_array_list(ui);
  if (browser.array() != nullptr && browser.view().array.bytes > 0) draw_layout_rows(ui);
  for (const std::string& sentence : browser.omissions()) paragraph(sentence.c_str(), palette::kHint);
}

}  // namespace pixelrace
