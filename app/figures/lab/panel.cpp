#include "app/figures/lab/panel.hpp"

#include <algorithm>

#include "app/io/files/strings.hpp"

namespace pixelrace {

void draw_lab_panel(const LabContext& lab, const Area& box) {
  const Pane pane("lab", box, palette::kPanel, {px(14), px(12)},
                  lab.interactive ? 0 : ImGuiWindowFlags_NoScrollbar);
  LabPanel& panel = lab.scene.lab.panel;
  if (lab.interactive) {
    const float width = ImGui::GetContentRegionAvail().x - px(24);
    panel = choose_panel(tabs, panel, width).value_or(panel);
    ImGui::SameLine();
    if (icon_button(Icon::kClose, "Close this panel")) panel = LabPanel::kNone;
    ImGui::Dummy({0, px(2)});
  }
  if (panel != LabPanel::kNone) facts_of(panel).draw(lab);
}

const LabPanelFacts& facts_of(LabPanel panel) {
  return *std::ranges::find(kLabPanels, panel, &LabPanelFacts::panel);
}

Size size_with_panel(LabPanel panel, Size image) {
  if (panel != LabPanel::kNone && facts_of(panel).stands_beside) image.width += image.height * 5 / 6 + 1;
  return image;
}

std::optional<LabPanel> choose_panel(decltype(tabs)& row, LabPanel current, float width) {
  std::array<const char*, kLabPanels.size()> titles{};
  std::ranges::transform(kLabPanels, titles.begin(), &LabPanelFacts::title);
  const auto chosen =
      row("panels", titles,
          std::ranges::find(kLabPanels, current, &LabPanelFacts::panel) - kLabPanels.begin(), width);
  return chosen ? std::optional(kLabPanels[*chosen].panel) : std::nullopt;
}

void edit_depths(Lab& lab) {
  ImGui::AlignTextToFramePadding();
  text("Depths", palette::kDim);
  for (double& depth : lab.depths) {
    ImGui::SameLine();
    ImGui::PushID(&depth);
    const auto typed = typed_box(Label("{}", depth), px(46));
    tooltip("A whole number from 1 to 998.");
    if (const auto numbers = typed ? parse_numbers(*typed) : std::nullopt; numbers && numbers->size() == 1) {
      depth = std::clamp(std::round(numbers->front()), 1.0, 998.0);
    }
    ImGui::PopID();
  }
  ImGui::SameLine();
  if (button("Reverse", "The same depths on the opposite lanes."))
    std::reverse(lab.depths.begin(), lab.depths.end());
}

bool begin_table(Names columns, size_t first_number, ImGuiTableFlags flags) {
  if (!ImGui::BeginTable(columns[0], static_cast<int>(columns.size()),
                         flags | ImGuiTableFlags_BordersInnerH | ImGuiTableFlags_SizingStretchSame))
    return false;
  ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed);
  ImGui::TableSetupScrollFreeze(0, 1);
  for (size_t i = 0; i < columns.size(); ++i) {
    ImGui::TableNextColumn();
    if (i < first_number) {
      text(columns[i], palette::kDim);
    } else {
      right_aligned(columns[i], palette::kDim);
    }
  }
  return true;
}

void number_cell(const char* words, ImU32 colour) {
  ImGui::TableNextColumn();
  right_aligned(words, colour);
}

}  // namespace pixelrace
