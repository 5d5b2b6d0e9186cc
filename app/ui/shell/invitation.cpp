#include "app/ui/shell/bars.hpp"

namespace pixelrace {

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
