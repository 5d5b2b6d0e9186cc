#include "app/figures/lab/panel.hpp"

#include <algorithm>

#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

void draw_tabs(const LabContext& lab) {
  if (lab.is_level_to_break() || lab.scene.is_program()) return;
  LabPanel& panel = lab.scene.lab.panel;
  // The stepper is wider than the other panels, and the tabs stay where they were.
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + lab.tabs_indent);
  const float width = ImGui::GetContentRegionAvail().x - (lab.level == nullptr ? px(24) : 0);
  if (lab.scene.is_cloud() && lab.level == nullptr) {
    std::array<const char*, kLabPanels.size()> titles{};
    std::ranges::transform(kLabPanels, titles.begin(), &LabPanelFacts::title);
    if (const auto chosen =
            tabs("panels", titles,
                 std::ranges::find(kLabPanels, panel, &LabPanelFacts::panel) - kLabPanels.begin(), width))
      panel = kLabPanels[*chosen].panel;
  } else if (const auto chosen =
                 tabs("panels", std::array{"Kernel", "Step"}, panel == LabPanel::kSource ? 0 : 1, width)) {
    panel = *chosen == 0 ? LabPanel::kSource : LabPanel::kStepper;
  }
  if (lab.level == nullptr) {
    ImGui::SameLine();
    if (icon_button(Icon::kClose, "Close this panel")) panel = LabPanel::kNone;
  }
  ImGui::Dummy({0, px(2)});
}

}  // namespace

void draw_lab_panel(const LabContext& lab, const Area& box) {
  const auto padding = [] { return ImVec2(px(14), px(12)); };
  const auto fits = [&] {
    const ImVec2 room = box.size() - padding() * 2, needed = facts_of(lab.scene.panel()).needs(lab, room);
    return needed.x <= room.x && needed.y <= room.y;
  };
  // In the window, scrolling is better than text that no one can read.
  const float least = lab.interactive ? 0.5F : 0.1F;
  const Zoomed zoomed(lab.must_fit() ? zoom_to_fit(least, fits) : 1);
  ImGui::PushStyleVar(ImGuiStyleVar_ScrollbarSize, lab.interactive ? ImGui::GetStyle().ScrollbarSize : 0.01F);
  {
    const Pane pane("lab", box, palette::kPanel, padding(),
                    lab.interactive ? 0 : ImGuiWindowFlags_NoScrollbar);
    if (!lab.must_fit()) draw_tabs(lab);
    if (lab.scene.panel() != LabPanel::kNone) facts_of(lab.scene.panel()).draw(lab);
  }
  ImGui::PopStyleVar();
}

const LabPanelFacts& facts_of(LabPanel panel) {
  return *std::ranges::find(kLabPanels, panel, &LabPanelFacts::panel);
}

const char* kernel_name(const Scene& scene) {
  const DepthTest test = scene.studied_test();
  return test == kOwnTest && !scene.kernel.name.empty() ? scene.kernel.name.c_str() : name_of(test);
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
