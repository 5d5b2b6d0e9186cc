#include <algorithm>

#include "app/figures/lab/panel.hpp"
#include "app/figures/lab/verdict.hpp"
#include "app/figures/overlays.hpp"
#include "app/io/files/strings.hpp"
#include "cuda/ptx/tasks/zbuffer.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

void draw_name(const Scene& scene, bool is_unsaved) {
  const DepthTest test = scene.studied_test();
  const bool has_name = test == kOwnTest && !scene.kernel.name.empty();
  text(Label("{}{}", has_name ? scene.kernel.name.c_str() : name_of(test), is_unsaved ? " *" : ""),
       colour_of(test), Font::kLarge);
  if (is_unsaved) tooltip("Not saved under a name of yours yet. A copy is kept all the same.");
}

void draw_toolbar(const LabContext& lab, KernelDesk& desk) {
  const float width = px(62), start = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - 4 * width -
                                      3 * ImGui::GetStyle().ItemSpacing.x;
  ImGui::PushClipRect(ImGui::GetWindowPos(),
                      ImGui::GetWindowPos() + ImVec2(start - px(6), ImGui::GetWindowHeight()), true);
  draw_name(lab.scene, desk.is_unsaved());
  ImGui::PopClipRect();
  ImGui::SameLine(start);
  if (button("Open…", "A .cu file. The editor follows it when you save it elsewhere.", width))
    desk.request = KernelDesk::Request::kOpen;
  ImGui::SameLine();
  if (button("Save", "To a .cu file. Ctrl+S", width)) desk.request = KernelDesk::Request::kSave;
  ImGui::SameLine();
  const auto main_button = [&](const char* label, const char* help, bool is_next) {
    const bool pressed = coloured_button(label, is_next ? palette::kAccent : palette::kControl,
                                         is_next ? palette::kInk : palette::kText, {width, 0});
    tooltip(help);
    return pressed;
  };
  const bool draws = lab.scene.kernel.has_task(), is_edited = desk.is_edited();
  if (main_button("Run", "Draw the picture with this text. Ctrl+Enter", draws && is_edited))
    desk.request = KernelDesk::Request::kRun;
  ImGui::SameLine();
  if (main_button("Check", "Look for a schedule that breaks it. Ctrl+K",
                  !draws || (!is_edited && !desk.sheet().checked)))
    desk.request = KernelDesk::Request::kCheck;
}

void draw_launch(OwnKernel& kernel) {
  const auto field = [](const char* label, const char* shown, float width, const char* help) {
    ImGui::PushID(label);
    ImGui::AlignTextToFramePadding();
    text(label, palette::kDim);
    ImGui::SameLine();
    std::optional<std::string> typed = typed_box(shown, width);
    tooltip(help);
    ImGui::PopID();
    return typed;
  };
  const auto edit = [&](const char* label, std::string& value, float width, const char* help) {
    if (auto typed = field(label, value.c_str(), width, help)) value = std::move(*typed);
  };
  edit("Grid", kernel.grid, px(56), "N, NxM or NxMxK blocks.");
  ImGui::SameLine();
  edit("Block", kernel.block, px(56), "N, NxM or NxMxK threads.");
  ImGui::SameLine();
  if (const auto typed =
          field("Shared", Label("{}", kernel.shared_bytes), px(56), "Bytes of dynamic shared memory."))
    kernel.shared_bytes = static_cast<int64_t>(parse_count(*typed).value_or(-1));
  ImGui::SameLine();
  edit("Entry", kernel.entry, -FLT_MIN, "Which kernel, if the text has several.");
  edit("Arguments", kernel.arguments, -FLT_MIN,
       "For each parameter a number, zeros:BYTES or a .npy file, with commas between.");
}

void draw_task(const LabContext& lab, KernelDesk& desk) {
  const bool has_task = lab.scene.kernel.has_task();
  if (const auto chosen = segments("task", std::array{"zbuffer task", "No task"}, has_task ? 0 : 1, px(190)))
    desk.request = *chosen == 0 ? KernelDesk::Request::kTask : KernelDesk::Request::kNoTask;
  tooltip(
      "The zbuffer task draws the picture, and its result is checked. With no task, any kernel is checked "
      "for races.");
  if (!has_task) return draw_launch(lab.scene.kernel);
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - px(130));
  if (coloured_button("What is Frame?", desk.shows_task ? palette::kSelected : palette::kControl,
                      palette::kText, {px(130), 0}))
    desk.shows_task = !desk.shows_task;
  if (!desk.shows_task) return;
  static TextBuffer declarations(trimmed(ptx::zbuffer::kDeclarations, "\n"));
  draw_code("task", {declarations},
            {0, code_line_height() * static_cast<float>(declarations.lines()) + px(10)});
  paragraph(
      "draw gets a thread for each fragment. So does draw2, if there is one, and then finish gets one for "
      "each pixel. "
      "Each pixel must end with its nearest depth, and the colour of a fragment at that depth.");
}

void draw_report(const LabContext& lab, const Checked& checked, bool is_stale) {
  const ptx::Report& report = checked.report;
  text(title_of(report.verdict), is_stale ? palette::kDim : colour_of(report.verdict), Font::kLarge);
  if (is_stale || checked.witness) ImGui::SameLine();
  if (is_stale) {
    text("before your last edit", palette::kDim);
  } else if (checked.witness) {
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - px(130));
    if (coloured_button("Step through it", palette::kAccent, palette::kInk, {px(130), 0}))
      show_witness(lab.scene, *checked.witness);
  }
  paragraph(report.summary.c_str(), is_stale ? palette::kDim : palette::kText);
  if (!report.account.empty() && !is_stale) paragraph(report.account.c_str());
}

void draw_printed(const std::string& printed) {
  if (printed.empty()) return;
  constexpr size_t kMostShown = 2000;
  heading("It printed");
  const UsingFont in(Font::kCode);
  paragraph(valid_utf8(printed.substr(0, kMostShown)).c_str());
}

const ptx::KernelError* failure_of(const LabContext& lab) {
  const std::optional<KernelFailure>& failure = lab.results.kernel_failure;
  return failure && lab.scene.studied_test() == kOwnTest && failure->is_of(lab.scene) ? &failure->error
                                                                                      : nullptr;
}

/// A kernel that passes the check may still fail on the picture's far larger input, and that comes first.
const Checked* check_on_show(const LabContext& lab, const KernelDesk::Sheet& sheet) {
  const bool is_outranked =
      sheet.checked && sheet.checked->report.verdict == ptx::Verdict::kRight && failure_of(lab) != nullptr;
  return sheet.checked && !is_outranked ? &*sheet.checked : nullptr;
}

void draw_card(const LabContext& lab, KernelDesk& desk) {
  const DepthTest test = lab.scene.studied_test();
  const KernelDesk::Sheet& sheet = desk.sheet();
  if (lab.frame.request.shuns_gpu && test == kOwnTest) {
    if (button("Run it on the GPU", "It runs in a process of its own, which is stopped if it hangs."))
      lab.scene.kernel.is_trusted = true;
    ImGui::SameLine();
    paragraph("It came inside a scene, so it is simulated until you agree.", palette::kRacy);
  }
  if (Progress* progress = desk.checking()) {
    text("Checking…", palette::kDim, Font::kLarge);
    ImGui::SameLine();
    if (button("Stop", nullptr)) progress->cancel();
  } else if (const Checked* checked = check_on_show(lab, sheet)) {
    draw_report(lab, *checked, sheet.checked_text != sheet.buffer.text());
  } else if (const ptx::KernelError* error = failure_of(lab)) {
    text(title_of(error->verdict), colour_of(error->verdict), Font::kLarge);
    paragraph(ptx::sentence(error->what()).c_str(), palette::kText);
    paragraph("The picture is that of the last kernel that worked.");
  } else if (!lab.scene.kernel.has_task()) {
    paragraph("Say how it is launched, and Check looks for races in it.");
  } else if (desk.is_edited()) {
    paragraph("Ctrl+Enter draws the picture with this text, and Check looks for a schedule that breaks it.");
  } else {
    paragraph(facts_of(test).idea, palette::kText);
    if (facts_of(test).draws_clusters)
      paragraph("This text is atomic-plain, which draws the same bytes as the tuned kernel.");
    if (test != kOwnTest) paragraph("Click in the text to make it yours.");
  }
  if (test == kOwnTest)
    draw_printed(sheet.checked && !sheet.checked->report.printed.empty() ? sheet.checked->report.printed
                                                                         : lab.results.printed);
}

void draw_editor(const LabContext& lab, KernelDesk& desk) {
  draw_toolbar(lab, desk);
  draw_task(lab, desk);
  const DepthTest test = lab.scene.studied_test();
  KernelDesk::Sheet& sheet = desk.sheet();
  std::vector<LineMark> marks;
  if (const Checked* checked = check_on_show(lab, sheet)) {
    if (sheet.checked_text == sheet.buffer.text() || checked->report.verdict == ptx::Verdict::kError)
      add_marks(marks, checked->report);
  } else if (const ptx::KernelError* error = failure_of(lab)) {
    add_marks(marks, error->remarks);
  } else if (test == kOwnTest && lab.scene.kernel.has_task() && !desk.is_edited()) {
    add_marks(marks, lab.results.kernel_warnings);
  }
  // The card gets the height that it needed in the last frame, within reason.
  const float card_height = ImGui::GetStateStorage()->GetFloat(ImGui::GetID("card height"));
  const float room = ImGui::GetContentRegionAvail().y,
              card = clamped(card_height, px(48), std::max(0.42F * room, px(48)));
  draw_code(name_of(test),
            {sheet.buffer, marks, test == kOwnTest ? 0 : colour_of(test), &desk.has_focus,
             marks.empty() ? 0 : marks[0].line},
            {0, std::max(room - card - px(6), px(60))});
  ImGui::BeginChild("card");
  draw_card(lab, desk);
  const float needed = ImGui::GetCursorPosY();
  ImGui::EndChild();
  ImGui::GetStateStorage()->SetFloat(ImGui::GetID("card height"), needed);
}

}  // namespace

void draw_source_panel(const LabContext& lab) {
  if (lab.desk != nullptr) return draw_editor(lab, *lab.desk);
  const DepthTest test = lab.scene.studied_test();
  draw_name(lab.scene, false);
  if (test != kOwnTest) paragraph(facts_of(test).idea, palette::kText);
  TextBuffer buffer(text_of(lab.scene, test));
  draw_code("code", {buffer, {}, colour_of(test)}, {});
}

}  // namespace pixelrace
