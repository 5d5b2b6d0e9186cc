#include <algorithm>

#include "app/figures/lab/panel.hpp"
#include "app/figures/overlays.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {

void draw_table_panel(const LabContext& lab) {
  text("Every depth test on this view", palette::kText, Font::kLarge);
  if (!lab.results.table) return paragraph("Running…");
  const MethodTable& table = *lab.results.table;
  paragraph(Label("{}, {} covered pixels", table.device, grouped(table.rows.front().tally.covered)));
  if (begin_table(std::array{"method", "wrong", "lost", "mismatch", "torn", "ms"}, 1)) {
    for (const auto& [test, simulated, tally, ms] : table.rows) {
      ImGui::TableNextColumn();
      ImGui::PushStyleColor(ImGuiCol_Text, colour_of(test));
      const bool chosen = lab.interactive && test == lab.scene.depth_test;
      if (ImGui::Selectable(Label("{}{}", name_of(test), simulated ? " *" : ""), chosen,
                            ImGuiSelectableFlags_SpanAllColumns))
        choose_depth_test(lab.scene, test);
      ImGui::PopStyleColor();
      tooltip(facts_of(test).idea);
      number_cell(Label("{}", grouped(tally.wrong())));
      for (const uint32_t count : {tally.lost_updates, tally.mismatches, tally.torn})
        number_cell(Label("{}", grouped(count)), palette::kDim);
      number_cell(Label("{:.{}f}", ms, ms < 10 ? 3 : 1));
    }
    ImGui::EndTable();
  }
  for (const std::string& failure : table.failures) paragraph(failure.c_str(), palette::kError);
  if (std::ranges::any_of(table.rows, &MethodResult::simulated))
    paragraph(
        table.rows.front().simulated
            ? "* Simulated. All times but that of atomic are the PTX machine's, and say nothing about a GPU."
            : "* Simulated, until you agree to run it on the GPU.");
  if (!lab.interactive) return;
  ImGui::Spacing();
  if (lab.results.table_is_stale) paragraph("The view has changed since this ran.", palette::kRacy);
  if (button("Copy as CSV", "To the clipboard.")) ImGui::SetClipboardText(table.to_csv().c_str());
  ImGui::SameLine();
  if (button("Run again", "On the present view.")) lab.results.table.reset();
}

}  // namespace pixelrace
