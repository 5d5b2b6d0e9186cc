#include "app/ui/context/ui.hpp"

namespace pixelrace {

void draw_notices(Notices& notices, const Area& area) {
  constexpr std::array kColours{palette::kAccent, palette::kRacy, palette::kError};
  constexpr ImGuiWindowFlags kFlags = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                                      ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing;
  ImVec2 corner(area.max.x - px(12), area.min.y + px(12));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(12), px(6)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  for (size_t i = 0; i < notices.list().size(); ++i) {
    const Notice& notice = notices.list()[i];
    ImGui::SetNextWindowPos(corner, ImGuiCond_Always, {1, 0});
    ImGui::PushStyleColor(ImGuiCol_Border, kColours[static_cast<size_t>(notice.kind)]);
    ImGui::Begin(Label("notice {}", i), nullptr, kFlags);
    ImGui::PopStyleColor();
    ImGui::AlignTextToFramePadding();
    ImGui::PushTextWrapPos(clamped(area.size().x - px(80), px(160), px(480)));
    text(notice.text.c_str());
    ImGui::PopTextWrapPos();
    ImGui::SameLine();
    const bool dismissed = icon_button(Icon::kClose, "Dismiss. Esc");
    corner.y += ImGui::GetWindowHeight() + px(6);
    ImGui::End();
    if (dismissed) notices.dismiss(i);
  }
  ImGui::PopStyleVar(2);
}

}  // namespace pixelrace
