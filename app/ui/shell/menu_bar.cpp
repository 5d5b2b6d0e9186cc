#include <GLFW/glfw3.h>

#include "app/ui/shell/actions.hpp"
#include "app/ui/shell/bars.hpp"

namespace pixelrace {
namespace {

void draw_recent_files(Ui& ui) {
  const std::vector<std::vector<std::string>>& recent = ui.bench.preferences.recent;
  if (!ImGui::BeginMenu("Open recent", !recent.empty())) return;
  for (size_t i = 0; i < recent.size(); ++i) {
    const std::vector<std::string>& files = recent[i];
    const Label name =
        files.size() > 1 ? Label("{} and {} more", files[0], files.size() - 1) : Label("{}", files[0]);
    if (list_item(static_cast<int>(i), name, false, palette::kText, ImGui::CalcTextSize(Typeset(name)).x))
      ui.bench.open(files);
  }
  ImGui::EndMenu();
}

}  // namespace

void draw_menu_bar(Ui& ui) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(14), px(8)});
  if (ImGui::BeginMainMenuBar()) {
    for (const std::string_view menu : {"File", "Edit", "View", "Kernel", "Teach", "Help"}) {
      if (!ImGui::BeginMenu(menu.data())) continue;
      for (const Action& action : all_actions()) {
        if (action.menu == nullptr || action.menu != menu) continue;
        if (ImGui::MenuItem(action.name, action.shortcut, false, action.is_enabled(ui))) perform(ui, action);
        if (action.press.key == GLFW_KEY_O) draw_recent_files(ui);
      }
      ImGui::EndMenu();
    }
    ImGui::EndMainMenuBar();
  }
  ImGui::PopStyleVar();
}

}  // namespace pixelrace
