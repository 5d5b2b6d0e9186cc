#include "app/ui/shell/bars.hpp"

namespace pixelrace {

void draw_notices(Ui& ui, const Area& area) {
  Notices& notices = ui.bench.notices;
  constexpr std::array kColours{palette::kAccent, palette::kRacy, palette::kError};
  ImVec2 corner(area.max.x - px(12), area.min.y + px(12));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(12), px(6)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  for (size_t i = 0; i < notices.list().size(); ++i) {
    const Notice& notice = notices.list()[i];
    ImGui::PushStyleColor(ImGuiCol_Border, kColours[static_cast<size_t>(notice.kind)]);
    begin_floating(Label("notice {}", i), corner, {1, 0}, ImGui::GetStyle().WindowPadding);
    ImGui::PopStyleColor();
    ImGui::AlignTextToFramePadding();
    ImGui::BeginGroup();
    paragraph(notice.text.c_str(), palette::kText, clamped(area.size().x - px(92), px(148), px(468)));
    const bool locates = notice.offer == Notice::Offer::kLocate &&
                         button("Locate…", "Choose the right file, and keep the view.");
    const bool reopens =
        notice.offer == Notice::Offer::kReopen && button("Reopen", "It is among the recent files too.");
    const bool trusts =
        notice.offer == Notice::Offer::kTrust &&
        button("Run it on the GPU", "It runs in a process of its own, which is stopped if it hangs.");
    ImGui::EndGroup();
    ImGui::SameLine();
    const bool dismissed = icon_button(Icon::kClose, "Dismiss. Esc");
    corner.y += ImGui::GetWindowHeight() + px(6);
    ImGui::End();
    if (locates) ui.dialog = Dialog::kLocate;
    if (trusts) ui.scene.kernel.is_trusted = true;
    if (reopens) ui.bench.open({notice.file});
    if (dismissed || reopens) notices.dismiss(i);
  }
  ImGui::PopStyleVar(2);
}

void draw_invitation(Ui& ui, const Area& area) {
  Workbench& bench = ui.bench;
  // A user who has found something to do needs no invitation.
  ui.invites = ui.invites && bench.lesson() == nullptr && bench.level() == nullptr &&
               ui.scene.source.inputs.empty() && ui.scene.panel() == LabPanel::kNone && !ui.presenting;
  if (!ui.invites) return;
  ImGui::PushStyleColor(ImGuiCol_WindowBg, palette::kLesson);
  begin_floating("invitation", {(area.min.x + area.max.x) / 2, area.max.y - px(14)}, {0.5F, 1},
                 {px(14), px(8)});
  ImGui::PopStyleColor();
  ImGui::AlignTextToFramePadding();
  const bool is_new = bench.student_store.has_no_progress();
  text(is_new ? "New to CUDA?" : "Your course is waiting.", palette::kText, Font::kStrong);
  ImGui::SameLine(0, px(14));
  const bool takes_course = accent_button(is_new ? "Write your first kernel" : "Go on with it", 0);
  tooltip("A course of short levels, each checked at once. It needs no GPU.");
  ImGui::SameLine();
  const bool takes_lesson = button("See a race", "A lesson that goes from the symptom to the cure.");
  ImGui::SameLine();
  const bool declines = icon_button(Icon::kClose, "Do not ask again. Both stay in the Teach menu.");
  ImGui::End();
  if (!takes_course && !takes_lesson && !declines) return;
  ui.invites = false;
  if (takes_course) return bench.resume_course();
  if (takes_lesson) return resume_lesson(ui);
  bench.student_store.note_declined_invitation();
}

}  // namespace pixelrace
