#include "app/figures/lab/parts.hpp"
#include "app/figures/overlays.hpp"
#include "app/io/files/strings.hpp"
#include "app/state/checking/feedback.hpp"

namespace pixelrace {
namespace {

/// A level shows only the costs that it has goals for.
void draw_costs(const GradedCheck& checked, const emu::Cost& cost, const Level* level) {
  if (level != nullptr && level->goals.empty()) return;
  const std::optional<emu::Cost>& aim = checked.solution_cost;
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(5), px(1)});
  if (begin_table(std::array{"What it costs", "yours", aim ? "solution" : ""}, 1)) {
    const auto colour = [](double yours, double theirs) {
      return yours > 1.5 * theirs ? palette::kRacy : palette::kText;
    };
    for (const emu::CostFacts& facts : emu::kCostFacts) {
      const uint64_t yours = cost.*facts.count, theirs = aim.value_or(cost).*facts.count;
      if (level != nullptr ? std::ranges::count(level->goals, &facts, &Level::Goal::cost) == 0
                           : yours + theirs == 0)
        continue;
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
}

void draw_report(const LabContext& lab, const GradedCheck& checked, bool is_stale) {
  const emu::Report& report = checked.report;
  KernelEditor& editor = *lab.editor;
  const bool falls_short = !checked.missed_goal.empty();
  text(falls_short ? "Not yet" : title_of(report.verdict),
       is_stale      ? palette::kDim
       : falls_short ? palette::kRacy
                     : colour_of(report.verdict),
       Font::kLarge);
  if (is_stale) {
    ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    text("before your last edit", palette::kDim);
  }
  const bool offers_case = checked.failing_case && !editor.shows_failing_case,
             offers_steps = checked.witness && !is_stale;
  const float width = px(140), right = ImGui::GetWindowContentRegionMax().x,
              apart = width + ImGui::GetStyle().ItemSpacing.x;
  if (offers_case) {
    ImGui::SameLine(right - width - (offers_steps ? apart : 0));
    editor.shows_failing_case = button("Show the failing case", nullptr, width);
  }
  if (offers_steps) {
    ImGui::SameLine(right - width);
    if (coloured_button("Step through it", palette::kAccent, palette::kInk, {width, 0}))
      editor.stepping.open(*checked.witness);
  }
  // The lines stay while the student mends the text by them.
  for (const auto& [label, words] : checked.feedback) {
    if (!is_stale || !checked.passes())
      labelled_prose(label.c_str(), words.c_str(), px(60), label == "Try" ? palette::kHint : palette::kText);
  }
  if (report.cost && !is_stale) draw_costs(checked, *report.cost, lab.level);
}

/// It comes from whichever input is on show.
void draw_printed(const LabContext& lab, KernelEditor& editor) {
  const FailingCase* failing = editor.failing_case();
  const std::optional<GradedCheck>& checked = editor.tab().checked;
  const bool is_of_the_check = checked && lab.scene.kernel.task->takes_a_launch();
  const std::string& printed = failing != nullptr ? failing->printed
                               : is_of_the_check  ? checked->report.printed
                                                  : lab.results.printed;
  if (printed.empty()) return;
  constexpr size_t kMostShown = 2000;
  heading(failing != nullptr ? "It printed, in the failing case"
          : is_of_the_check  ? "It printed"
                             : "It printed, for the live picture");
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
    prose(with_code_marked(emu::sentence(error->what())).c_str());
    if (!lab.scene.draws_task()) paragraph("The picture is that of the last kernel that worked.");
  } else if (lab.scene.kernel.task->takes_a_launch()) {
    paragraph("Say how it is launched, and Check looks for races in it.");
  } else if (lab.level != nullptr) {
    paragraph("Click in the text to edit it. Check, or Ctrl+Enter, draws the picture with it and judges it.");
  } else if (editor.is_edited() || lab.scene.draws_task()) {
    paragraph("Ctrl+Enter draws the picture with this text, and Check looks for a case that breaks it.");
  } else {
    paragraph(facts_of(test).idea, palette::kText);
    if (facts_of(test).draws_clusters)
      paragraph("This text is atomic-plain, which draws the same bytes as the tuned kernel.");
    if (test != kOwnTest) paragraph("Click in the text to make it yours.");
  }
  if (test == kOwnTest) draw_printed(lab, editor);
}

ImU32 colour_of(emu::Verdict verdict) {
  return verdict == emu::Verdict::kRight                                            ? palette::kAccent
         : verdict <= emu::Verdict::kRace || verdict == emu::Verdict::kInconclusive ? palette::kRacy
                                                                                    : palette::kError;
}

const char* title_of(emu::Verdict verdict) {
  constexpr std::array kTitles{"Right",     "Wrong",         "It races",  "It hangs",
                               "It faults", "It cannot run", "Not judged"};
  return kTitles.at(static_cast<size_t>(verdict));
}

void add_marks(std::vector<LineMark>& marks, const std::vector<emu::Remark>& remarks) {
  constexpr size_t kMostMarks = 24;
  constexpr std::array kColours{palette::kError, palette::kRacy, palette::kAccent, palette::kRacy};
  for (const auto& [kind, line, words] : remarks) {
    if (line > 0 && emu::file_of(line) == 0 && marks.size() < kMostMarks)
      marks.push_back({line, kColours.at(static_cast<size_t>(kind)), "", with_code_marked(words)});
  }
}

void add_marks(std::vector<LineMark>& marks, const GradedCheck& checked) {
  const emu::Report& report = checked.report;
  add_marks(marks, report.remarks);
  const bool is_raced = report.cause || (report.failure && report.failure->race);
  // Where threads have the wrong pixels, the line that stores is not the one to mend.
  if (!is_raced || is_explained_by_writers(checked)) return;
  const emu::Race& race = (report.cause ? report.cause : report.failure).value().race.value();
  for (const emu::Race::Side& side : {race.first, race.second}) {
    if (emu::file_of(side.line) == 0)
      marks.push_back({side.line, palette::kRacy, "",
                       fmt::format("thread {} {} `{}`", side.thread, emu::verb_of(side.op), race.element)});
  }
}

}  // namespace pixelrace
