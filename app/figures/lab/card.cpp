#include "app/figures/lab/parts.hpp"
#include "app/figures/overlays.hpp"
#include "app/io/files/strings.hpp"
#include "cuda/emulator/report/text.hpp"

namespace pixelrace {
namespace {

void draw_costs(const GradedCheck& checked, const emu::Cost& cost, bool has_gpu) {
  const std::optional<emu::Cost>& aim = checked.solution_cost;
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(5), px(1)});
  if (begin_table(std::array{"What it costs", "yours", aim ? "solution" : ""}, 1)) {
    const auto colour = [](double yours, double theirs) {
      return yours > 1.5 * theirs ? palette::kRacy : palette::kText;
    };
    for (const emu::CostFacts& facts : emu::kCostFacts) {
      const uint64_t yours = cost.*facts.count, theirs = aim.value_or(cost).*facts.count;
      if (yours + theirs == 0) continue;
      ImGui::TableNextColumn();
      text(facts.label);
      tooltip(facts.help);
      number_cell(Label("{}", grouped(yours)),
                  colour(static_cast<double>(yours), static_cast<double>(theirs)));
      number_cell(aim ? Label("{}", grouped(theirs)) : Label(""), palette::kDim);
    }
    if (const auto& times = checked.times) {
      ImGui::TableNextColumn();
      text("ms on the GPU");
      tooltip(
          Label("{}: the median of seven runs, on a larger input than the counts are of.", times->device));
      number_cell(Label("{:.3f}", times->ms), colour(times->ms, aim ? times->solution_ms : times->ms));
      number_cell(aim ? Label("{:.3f}", times->solution_ms) : Label(""), palette::kDim);
    }
    ImGui::EndTable();
  }
  ImGui::PopStyleVar();
  if (!has_gpu) paragraph("With a GPU, its time would stand here too.");
}

/// Draws the numbered lines, each underlined as on a terminal.
void draw_excerpts(const emu::Report& report) {
  const ImU32 colour = colour_of(report.verdict);
  int number = 0;
  for (const auto& [file, line, code, role] : emu::excerpts_of(report)) {
    ImGui::Spacing();
    paragraph(Label("{}. Line {}{}{}{}{}", ++number, line, file.empty() ? "" : " of ", file,
                    role.empty() ? "" : ": ", role),
              colour);
    if (code.empty()) continue;
    const UsingFont in(Font::kCode);
    ImGui::Indent(px(16));
    paragraph(valid_utf8(code).c_str(), palette::kText);
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    ImGui::GetWindowDrawList()->AddLine({low.x, high.y}, high, colour, px(1));
    ImGui::Unindent(px(16));
  }
  if (number > 0) ImGui::Spacing();
}

void draw_report(const LabContext& lab, const GradedCheck& checked, bool is_stale) {
  const emu::Report& report = checked.report;
  const bool falls_short = !checked.missed_goal.empty();
  text(falls_short ? "Not yet" : title_of(report.verdict),
       is_stale      ? palette::kDim
       : falls_short ? palette::kRacy
                     : colour_of(report.verdict),
       Font::kLarge);
  if (is_stale || checked.witness) ImGui::SameLine();
  if (is_stale) {
    text("before your last edit", palette::kDim);
  } else if (checked.witness) {
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - px(130));
    if (coloured_button("Step through it", palette::kAccent, palette::kInk, {px(130), 0}))
      show_witness(lab.scene, *checked.witness);
  }
  const bool looks_right = lab.frame.task_tally && !has_faults(lab.frame) && failure_of(lab) == nullptr;
  if (looks_right && checked.witness && !is_stale)
    paragraph("The picture is right, but with another input or order:", palette::kRacy);
  if (falls_short) paragraph(checked.missed_goal.c_str(), is_stale ? palette::kDim : palette::kText);
  if (report.cost && !is_stale) draw_costs(checked, *report.cost, lab.editor->has_gpu);
  if (!falls_short)
    paragraph(report.summary.c_str(), is_stale || report.cost ? palette::kDim : palette::kText);
  // The editor marks the places too, so where room is short the hint matters more.
  if (!is_stale && !report.hint.empty()) paragraph(("Hint: " + report.hint).c_str(), palette::kAccent);
  if (!is_stale) draw_excerpts(report);
  if (!is_stale && !report.origin.empty()) paragraph(report.origin.c_str());
  if (!report.account.empty() && !is_stale && !lab.is_presented && lab.level == nullptr)
    paragraph(report.account.c_str());
}

void draw_printed(const std::string& printed) {
  if (printed.empty()) return;
  constexpr size_t kMostShown = 2000;
  heading("It printed");
  const UsingFont in(Font::kCode);
  paragraph(valid_utf8(printed.substr(0, kMostShown)).c_str());
}

}  // namespace

const emu::KernelError* failure_of(const LabContext& lab) {
  const std::optional<KernelFailure>& failure = lab.results.kernel_failure;
  return failure && lab.scene.studied_test() == kOwnTest && failure->is_of(lab.scene) ? &failure->error
                                                                                      : nullptr;
}

const GradedCheck* check_on_show(const LabContext& lab, const KernelEditor::Tab& tab) {
  const bool is_outranked =
      tab.checked && tab.checked->report.verdict == emu::Verdict::kRight && failure_of(lab) != nullptr;
  return tab.checked && !is_outranked ? &*tab.checked : nullptr;
}

void draw_card(const LabContext& lab, KernelEditor& editor) {
  const DepthTest test = lab.scene.studied_test();
  const KernelEditor::Tab& tab = editor.tab();
  if (lab.frame.request.is_emulated && test == kOwnTest) {
    if (button("Run it on the GPU", "It runs in a process of its own, which is stopped if it hangs."))
      lab.scene.kernel.is_trusted = true;
    ImGui::SameLine();
    paragraph("It is not of your own writing, so it is simulated until you agree.", palette::kRacy);
  }
  if (Progress* progress = editor.checking()) {
    text("Checking…", palette::kDim, Font::kLarge);
    ImGui::SameLine();
    if (button("Stop", nullptr)) progress->cancel();
  } else if (const GradedCheck* checked = check_on_show(lab, tab)) {
    draw_report(lab, *checked, tab.checked_text != tab.buffer.text());
  } else if (const emu::KernelError* error = failure_of(lab)) {
    text(title_of(error->verdict), colour_of(error->verdict), Font::kLarge);
    paragraph(emu::sentence(error->what()).c_str(), palette::kText);
    if (!lab.scene.draws_task()) paragraph("The picture is that of the last kernel that worked.");
  } else if (lab.scene.kernel.task->takes_a_launch()) {
    paragraph("Say how it is launched, and Check looks for races in it.");
  } else if (lab.level != nullptr) {
    paragraph("Click in the text to edit it. Check, or Ctrl+Enter, draws the picture with it and judges it.");
  } else if (editor.is_edited() || lab.scene.draws_task()) {
    paragraph("Ctrl+Enter draws the picture with this text, and Check looks for a schedule that breaks it.");
  } else {
    paragraph(facts_of(test).idea, palette::kText);
    if (facts_of(test).draws_clusters)
      paragraph("This text is atomic-plain, which draws the same bytes as the tuned kernel.");
    if (test != kOwnTest) paragraph("Click in the text to make it yours.");
  }
  if (test == kOwnTest)
    draw_printed(tab.checked && !tab.checked->report.printed.empty() ? tab.checked->report.printed
                                                                     : lab.results.printed);
}

ImU32 colour_of(emu::Verdict verdict) {
  return verdict == emu::Verdict::kRight                                            ? palette::kAccent
         : verdict <= emu::Verdict::kRace || verdict == emu::Verdict::kInconclusive ? palette::kRacy
                                                                                    : palette::kError;
}

const char* title_of(emu::Verdict verdict) {
  constexpr std::array kTitles{"Right",     "Wrong",         "It races",    "It hangs",
                               "It faults", "It cannot run", "Inconclusive"};
  return kTitles.at(static_cast<size_t>(verdict));
}

void add_marks(std::vector<LineMark>& marks, const std::vector<emu::Remark>& remarks) {
  constexpr size_t kMostMarks = 24;
  constexpr std::array kColours{palette::kError, palette::kRacy, palette::kAccent, palette::kRacy};
  for (const auto& [kind, line, words] : remarks) {
    if (line > 0 && emu::file_of(line) == 0 && marks.size() < kMostMarks)
      marks.push_back({line, kColours.at(static_cast<size_t>(kind)), "", words});
  }
}

void add_marks(std::vector<LineMark>& marks, const emu::Report& report) {
  add_marks(marks, report.remarks);
  const std::vector<emu::Race> races = report.races();
  if (races.empty() || (report.verdict != emu::Verdict::kWrong && report.verdict != emu::Verdict::kRace))
    return;
  const auto [first, second] = races[0].lines();
  marks.push_back({first, palette::kRacy, "race"});
  if (second != first) marks.push_back({second, palette::kRacy, "race"});
}

}  // namespace pixelrace
