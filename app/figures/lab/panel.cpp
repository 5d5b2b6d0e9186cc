#include "app/figures/lab/panel.hpp"

#include <algorithm>

#include "app/scene/setting_text.hpp"

namespace pixelrace {

void draw_lab_panel(const LabContext& lab, const Area& box) {
  const Pane pane("lab", box, palette::kPanel, {px(14), px(12)},
                  lab.interactive ? 0 : ImGuiWindowFlags_NoScrollbar);
  LabPanel& panel = lab.scene.lab.panel;
  if (lab.interactive) {
    const float width = ImGui::GetContentRegionAvail().x - px(24);
    if (const auto chosen =
            tabs("panels", Names(kLabPanelTitles).subspan(1), static_cast<size_t>(panel) - 1, width)) {
      panel = static_cast<LabPanel>(*chosen + 1);
    }
    ImGui::SameLine();
    if (icon_button(Icon::kClose, "Close this panel")) panel = LabPanel::kNone;
    ImGui::Dummy({0, px(2)});
  }
  constexpr std::array kPanels{draw_source_panel,    draw_table_panel,   draw_plot_panel,
                               draw_inspector_panel, draw_stepper_panel, draw_histogram_panel};
  if (panel != LabPanel::kNone) kPanels[static_cast<size_t>(panel) - 1](lab);
}

const char* idea_of(DepthTest test) {
  constexpr std::array<const char*, kDepthTestNames.size()> kIdeas{
      "No test at all: the last writer wins. Wrong.",
      "Read, compare, write. Another thread can get in between. Wrong.",
      "The same with volatile accesses and fences. They order each access, but the gap is still there. "
      "Wrong.",
      "A 32-bit atomicMin on the depth, then a plain store of the colour. The depth is right, the colour is "
      "not.",
      "A lock for each pixel, taken so that a warp cannot deadlock. Right.",
      "Compare and swap, again until it holds or a nearer point is there. Right.",
      "All depths first; then only the nearest points write, with ties settled. Right.",
      "Depth and colour in one word, and one 64-bit atomicMin for each point. Right.",
      "The same atomicMin, after skipping what cannot be seen, an early read and merging within the warp. "
      "Right, and fast."};
  return kIdeas[static_cast<size_t>(test)];
}

void code_line(std::string_view code, ImU32 mark) {
  const UsingFont in(Font::kCode);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 at = ImGui::GetCursorScreenPos(),
               size(ImGui::GetContentRegionAvail().x, ImGui::GetFontSize() + px(3));
  list.AddRectFilled(at, at + size, palette::kBackdrop);
  if (mark != 0) {
    list.AddRectFilled(at, at + size, mark & 0x38FFFFFFU);
    list.AddRectFilled(at, at + ImVec2(px(3), size.y), mark);
  }
  const char* begin = code.data();
  const char* comment = begin + std::min(code.find("//"), code.size());
  const ImVec2 start = at + ImVec2(px(8), px(1));
  list.AddText(start, palette::kText, begin, comment);
  list.AddText(start + ImVec2(ImGui::CalcTextSize(begin, comment).x, 0), mark != 0 ? mark : palette::kDim,
               comment, begin + code.size());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  ImGui::Dummy(size);
  ImGui::PopStyleVar();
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
      depth = std::clamp(std::round(numbers->front()), 1.0, kStartingDepth - 1.0);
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
