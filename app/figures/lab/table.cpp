#include <algorithm>
#include <map>

#include "app/embedded/embedded.hpp"
#include "app/figures/lab/panel.hpp"
#include "app/figures/overlays.hpp"
#include "cuda/base/text.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

/// `render --table-out` wrote these times on a GPU. A simulation's times would say nothing about one.
struct Recorded {
  std::string device;
  std::map<std::string, std::string, std::less<>> ms;
};

const Recorded& recorded() {
  static const Recorded kRecorded = [] {
    Recorded read;
    for (const std::string& line : split(trimmed(embedded_file("assets/recorded-table.csv"), "\n"), '\n')) {
      const std::vector<std::string> cells = split(line, ',');
      read.ms[cells.front()] = cells.at(cells.size() - 2);
      read.device = trimmed(cells.back(), "\"");
    }
    return read;
  }();
  return kRecorded;
}

}  // namespace

void draw_table_panel(const LabContext& lab) {
  text("Every depth test on this view", palette::kText, Font::kLarge);
  if (!lab.results.table) return paragraph("Running…");
  const MethodTable& table = *lab.results.table;
  paragraph(Label("{}, {} covered pixels", table.device, grouped(table.rows.front().tally.covered)));
  const bool has_no_gpu = table.rows.front().simulated;
  if (begin_table(std::array{"method", "wrong", "lost", "mismatch", "torn", has_no_gpu ? "GPU ms" : "ms"},
                  1)) {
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
      if (has_no_gpu) {
        const auto found = recorded().ms.find(name_of(test));
        number_cell(found == recorded().ms.end() ? "" : found->second.c_str());
      } else {
        number_cell(Label("{:.{}f}", ms, ms < 10 ? 3 : 1));
      }
    }
    ImGui::EndTable();
  }
  for (const std::string& failure : table.failures) paragraph(failure.c_str(), palette::kError);
  if (has_no_gpu) {
    paragraph(Label("* Simulated. The times were recorded on an {}, for the built-in knot at 1280x720.",
                    recorded().device));
  } else if (std::ranges::any_of(table.rows, &MethodResult::simulated)) {
    paragraph("* Simulated, until you agree to run it on the GPU.");
  }
  if (lab.must_fit()) return;
  ImGui::Spacing();
  if (lab.results.table_is_stale) paragraph("The view has changed since this ran.", palette::kRacy);
  if (button("Copy as CSV", "To the clipboard.")) ImGui::SetClipboardText(table.to_csv().c_str());
  ImGui::SameLine();
  if (button("Run again", "On the present view.")) lab.results.table.reset();
}

}  // namespace pixelrace
